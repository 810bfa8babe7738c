# >>> memvet: `memvet setup --git-hook --remove` takes these lines out
if [ "${MEMVET_HOOK-}" != rest ]; then
    # The rest of this file goes first, since it may change what is staged.
    [ "${MEMVET_HOOK-}" = verify ] || MEMVET_HOOK=rest "$0" "$@" || exit
    memvet=@BINARY@
    [ -x "$memvet" ] || memvet=$(command -v memvet) || {
        echo "error: memvet guards the memory in this repository, but it is neither on PATH nor at" @BINARY@ >&2
        echo "help: install memvet again, or delete its lines from $0" >&2
        exit 1
    }
    [ "${MEMVET_HOOK-}" != verify ] || exec "$memvet" guard --json
    exec "$memvet" guard
fi
unset MEMVET_HOOK
# <<< memvet
