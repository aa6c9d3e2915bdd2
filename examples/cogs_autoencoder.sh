#!/bin/sh
# Do autoencoders fail on COGS where the training set licenses nothing?
#
# usage: cogs_autoencoder.sh FOLDER [TRAIN TEST | demo]
#
# Without a corpus it uses the official COGS files. It trains the default networks and a
# role_binding pair on the training trees, has each reconstruct the test trees, and reports exact
# reconstruction by collapse and gate. STEPS sets how long the default networks train.
set -eu

folder=${1:?usage: cogs_autoencoder.sh FOLDER [TRAIN TEST | demo]}
shift
[ $# -gt 0 ] || set -- cogs

kanlog-qvr from-corpus "$@" -o "$folder"
kanlog-qvr check "$folder/corpus.qvr" "$folder/train.terms"
kanlog-qvr check "$folder/corpus.qvr" "$folder/test.terms"

kanlog-qvr train "$folder/corpus.qvr" "$folder/train.terms" -o "$folder/default" \
    --encoder Read --steps "${STEPS:-2000}"
kanlog-qvr train "$folder/corpus.qvr" "$folder/train.terms" -o "$folder/role_binding" \
    --encoder Bind --steps 100 --batch-size 32

for name in default role_binding; do
    model=$folder/$name
    kanlog-qvr encode "$model" "$folder/test.terms" -o "$model/codes.npy"
    # Status 1 means that some decodings grew too large. They keep their rows, and count as wrong.
    kanlog-qvr decode "$model" "$model/codes.npy" -o "$model/decoded.terms" || [ $? -eq 1 ]
    rm "$model/codes.npy"
    kanlog-qvr to-corpus "$model/decoded.terms" -o "$model/decoded.jsonl"
    printf '\n== %s ==\n' "$name"
    kanlog predict "$@" --against "$model/decoded.jsonl" --join row -c id -c last -c role --show 3
done
