#!/bin/sh
# Usage: backup.sh FROM TO. Copies each .txt file of FROM into TO, as NAME.txt.bak.
set -e
mkdir -p $2
for path in $(ls $1/*.txt); do
  cp $path $2/$(basename $path).bak
done
