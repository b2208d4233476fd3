# Writes a hash of the contents of FILES to OUTPUT, as a C string literal.
set(digest "")
foreach(file IN LISTS FILES)
  file(SHA1 ${file} fileDigest)
  string(SHA1 digest "${digest}${fileDigest}")
endforeach()
file(WRITE ${OUTPUT} "\"${digest}\"\n")
