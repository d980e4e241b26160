# Completion for bash. The tool itself says what fits: see `lockstep complete`.
_lockstep() {
  # Bash splits words at = and :, so join them again, and note where each one started.
  local words=() starts=() index
  for ((index = 1; index <= COMP_CWORD; index++)); do
    if ((index > 1)) && [[ ${COMP_WORDS[index]} == [=:] || ${COMP_WORDS[index - 1]} == [=:] ]]; then
      words[-1]+=${COMP_WORDS[index]}
    else
      words+=("${COMP_WORDS[index]}")
      starts+=("$index")
    fi
  done

  local lines
  mapfile -t lines < <("${COMP_WORDS[0]/#\~/$HOME}" complete -- "${words[@]}" 2>/dev/null)
  COMPREPLY=("${lines[@]:1}")
  COMPREPLY=("${COMPREPLY[@]%%$'\t'*}")
  COMPREPLY=("${COMPREPLY[@]#*=}")
  case ${lines[0]-} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    program*)
      if declare -F _command_offset >/dev/null; then
        _command_offset "${starts[${lines[0]#program }]}"
      else
        compopt -o default
      fi
      ;;
  esac
}

complete -F _lockstep lockstep
