set -ex
rm -rf "my notes" "no notes" "old copies"
mkdir "my notes" "no notes"
echo milk >"my notes/to do.txt"
echo skip >"my notes/photo.png"
sh backup.sh "my notes" "old copies"
sh backup.sh "no notes" "old copies"
test "$(ls "old copies")" = "to do.txt.bak"
test "$(cat "old copies/to do.txt.bak")" = milk
