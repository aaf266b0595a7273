# shellcheck shell=bash
# Bash completion for yoke. Commands and flags are read from its own help, so they are never stale.

_yoke_values() {
    case $1 in
        --policy) echo auto static single profile adaptive dynamic guided ;;
        --members) echo cpu gpu ;;
        --log) echo trace debug info warn error off ;;
        --device-type) echo gpu cpu accelerator ;;
        --compiler) echo yoke driver ;;
    esac
}

_yoke() {
    local yoke=${COMP_WORDS[0]/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]} choices index
    COMPREPLY=()
    for ((index = 1; index < COMP_CWORD; ++index)); do
        [[ ${COMP_WORDS[index]} == -- ]] || continue
        if declare -F _command_offset >/dev/null; then
            _command_offset $((index + 1))
        elif ((COMP_CWORD == index + 1)); then
            mapfile -t COMPREPLY < <(compgen -c -- "$word")
        fi
        return
    done

    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$yoke" --help | sed -n '/^Subcommands:/,$s/^  \([a-z]*\).*/\1/p')"
    elif [[ $word == -* ]]; then
        local help
        help=$("$yoke" "${COMP_WORDS[1]}" --help 2>/dev/null)
        # The numerical commands take the flags of run too.
        [[ $help != *"options of yoke run"* ]] || help+=$'\n'$("$yoke" run --help)
        choices=$(sed -n 's/^  \(-[a-z],\)\{0,1\}\(--[a-z-]*\).*/\2/p' <<<"$help" | sort -u)
    elif [[ $COMP_CWORD == 2 && ${COMP_WORDS[1]} == cache ]]; then
        choices=clear
    else
        choices=$(_yoke_values "${COMP_WORDS[COMP_CWORD - 1]}")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _yoke yoke
