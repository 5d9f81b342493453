# Reads feature headers. Writes, for each field, a read and a write through the descriptor and
# the same as shift-and-mask code. Names end in _whole or _split, after the field's layout.
function emit(declaration, layout, id, name, pieces, count, at, ends, low, width, below, mask, get, put, all, kind) {
  id = declaration; sub(/\{".*/, "", id); sub(/.* /, "", id)
  name = type "::" id
  layout = declaration; sub(/\{".*/, "", layout)
  for (count = 0; match(layout, /(bits|zeros)<[0-9, ]+>/); layout = substr(layout, RSTART + RLENGTH)) {
    pieces[++count] = substr(layout, RSTART, RLENGTH)
  }
  get = put = all = "0"
  below = 0
  for (at = count; at > 0; --at) {
    split(pieces[at], ends, /[<>,] */)
    if (ends[1] == "zeros") { below += ends[2]; continue }
    low = ends[3] == "" ? ends[2] : ends[3]
    width = ends[2] - low + 1
    mask = "(~0ULL >> " (64 - width) ")"
    get = get " | (((raw >> " low ") & " mask ") << " below ")"
    put = put " | (((n >> " below ") & " mask ") << " low ")"
    all = all " | (" mask " << " low ")"
    below += width
  }
  if (declaration ~ /std::int[0-9]+_t/) {
    get = "U(std::int64_t((" get ") << " (64 - below) ") >> " (64 - below) ")"
  }
  kind = ++fields (count > 1 ? "_split" : "_whole")
  printf "U ours_read%s(U raw) { return U(msrreg::value<%s>{raw}[%s]); }\n", kind, type, name
  printf "U peer_read%s(U raw) { return %s; }\n", kind, get
  if (declaration !~ /access_mode::ro/) {
    printf "U ours_write%s(U raw, T(%s) given) { return msrreg::value<%s>{raw}.with(%s.truncated(given)).raw; }\n", kind, name, type, name
    printf "U peer_write%s(U raw, T(%s) given) { U n = U(given); return (raw & ~(%s)) | %s; }\n", kind, name, all, put
  }
}

BEGIN { print "#include <cstdint>\nusing U = std::uint64_t;\n#define T(field) decltype(field)::value_type" }
FNR == 1 { printf "%s#include <msrreg/%s>\nextern \"C\" {\n", (NR > 1 ? "}\n" : ""), FILENAME }
/^namespace / { space = $2 }
/^struct / { type = space "::" $2 }
/^  static constexpr field</ { open = 1; text = "" }
open { text = text $0 }
open && /;$/ { open = 0; emit(text) }
END { print "}" }
