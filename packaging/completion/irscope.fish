function __irscope_offers
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    $words[1] --complete $words[2..] "$current"
end
complete -c irscope -n '__irscope_offers | string length -q' -f -a '(__irscope_offers)'
