#compdef lockstep
# Completion for zsh. The tool itself says what fits: see `lockstep complete`.

local -a lines candidates
lines=("${(@f)$(${(Q)~words[1]} complete -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
candidates=(${${lines[2,-1]//:/\\:}/$'\t'/:})

if [[ $lines[1] == program* ]]; then
  local -i skipped=$((${lines[1]#program } + 1))
  shift $skipped words
  ((CURRENT -= skipped))
  _normal
  return
fi

local -i result=1
_describe 'command, option or value' candidates && result=0
compset -P '*='
case $lines[1] in
  files) _files && result=0 ;;
  folders) _files -/ && result=0 ;;
esac
return result
