# Completion for fish. The tool itself says what fits: see `lockstep complete`.
function __lockstep_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l tool (string replace --regex '^~' $HOME -- $words[1])
    set -l lines ($tool complete -- $words[2..] "$typed" 2>/dev/null)

    string join \n -- $lines[2..]
    switch "$lines[1]"
        case files
            # A command that fish does not know takes files.
            complete --do-complete "__lockstep_files $typed"
        case folders
            complete --do-complete "__lockstep_files $typed" | string match '*/'
        case 'program *'
            set -l first (math (string replace 'program ' '' $lines[1]) + 2)
            complete --do-complete (string join ' ' -- (string escape -- $words[$first..]) "$typed")
    end
end

complete --command lockstep --no-files --arguments '(__lockstep_complete)'
