# Splits a page's fenced blocks into files in `dir`, named LINE.KIND:
#   console, rig-PROFILE   commands, with the expected output in LINE.expected
#   snippet                its first line names the file that it is from
#   unchecked              code that says nothing of where it is from
/^<!-- (file|rig): .* -->$/ { mark = $2; value = $3; next }
/^```/ && !inside {
  inside = 1
  language = substr($0, 4)
  base = dir "/" FNR
  if (language == "console") {
    target = base (mark == "rig:" ? ".rig-" value : ".console")
  } else if (mark == "file:") {
    target = base ".snippet"
    print value > target
  } else {
    target = language == "sh" || language == "meson" || language == "cmake" || language == "ini" ? "/dev/null" : base ".unchecked"
  }
  next
}
/^```/ { inside = 0; mark = ""; next }
!inside { next }
language != "console" { print > target; next }
{
  printf "" > (base ".expected")
  if (continued || /^\$ /) {
    print (continued ? $0 : substr($0, 3)) > target
    continued = /\\$/
  } else {
    print > (base ".expected")
  }
}
