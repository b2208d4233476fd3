#pragma once

#include "replay/compile/iree/syntax/OpDefinitions.h"
#include "replay/compile/syntax/ProducerSyntax.h"

namespace irscope::iree {

/// Spells an operation in generic form, given what follows its name. None unless all of `header`
/// fits `form`, in which any token but these stands for itself:
///
///   %group        a value, or the values of a list
///   !group        their types. `{%n}` after one goes to `group.size`. Of a leading `T{%n} in`, T
///                 becomes `group_encoding` and the sizes `group.dims`, if that group exists. A
///                 leading `%value as` ties a result to one of `arguments`.
///   ^name         an argument of the region, which has the next type
///   #name         an attribute; `#name @dialect.kind` is for one printed without its name
///   #name.mixed   a list of numbers and values, as `static_name` and the group `name`
///   #name.shape   sizes joined by `x`, as a list
///   #name.word    a keyword, as a string
///   #name.flag    the keyword `name`, as a unit attribute
///   #_            something that has no bearing on a replay
///   #any          anything, up to the next token of the form
///   ?(...)        may be missing
///   *(...)        any number of times, with commas between; its attributes become arrays
///
/// Dictionaries of attributes, and `on(affinity)`, may stand anywhere.
std::optional<syntax::GenericForm> spellGeneric(const Definition &definition, std::string_view form,
                                                syntax::Tokens header);

} // namespace irscope::iree
