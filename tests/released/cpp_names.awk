# Reads generated headers. Prints a line for each type: its header, kind, name and members.
function flush(depth) {
  if (line[depth] != "") print line[depth]
  line[depth] = ""
}
/^namespace / { space = $2 }
/^(struct|enum class) / {
  outer = space "::" ($1 == "enum" ? $3 : $2)
  line[depth = 1] = FILENAME " " $1 " " outer
  next
}
/^  struct / { line[depth = 2] = FILENAME " struct " outer "::" $2; next }
/^  };/ && depth == 2 { flush(depth--); next }
/^};/ { flush(1); depth = 0; next }
/^  [a-z0-9_]+ = [0-9]/ { line[1] = line[1] " " $1 }
depth && /^ +static constexpr / { open = 1; text = "" }
open {
  text = text " " $0
  if (match(text, /[a-z0-9_]+(\{|\(| =|\[)/)) {
    member = substr(text, RSTART, RLENGTH)
    sub(/(\{|\(| =|\[)$/, "", member)
    if (member !~ /^(is_valid|check_rules|unpack_fields|overlaid_bits)$/) line[depth] = line[depth] " " member
    open = 0
  }
}
