set -ex
got=$(printf '%s\n' \
  '09:00:00 GET /b 500 1' '09:00:01 GET /500 200 500' '09:00:02 PUT /c 503 7' \
  '09:00:03 GET /a 599 2' '09:00:04 GET /c 500 7' '09:00:05 GET /a 404 2' | sh errors.sh)
test "$got" = "$(printf '2 /c\n1 /a\n1 /b')"
