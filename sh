Write a mind directly, and mend faults in patched saves

A mind's own fields skip serde when their shape is known. Crowds and schedules keep their
first saved form in text formats, a versioned type migrates once, and choices and retries
pass over more of the trees that a dropped task has spoilt.
-c
printf "%s\n" "Write a mind directly, and mend faults in patched saves" "" "A mind's own fields skip serde when their shape is known. Crowds and schedules keep their" "first saved form in text formats, a versioned type migrates once, and choices and retries" "pass over more of the trees that a dropped task has spoilt." > /work/main/.git/worktrees/inside/COMMIT_EDITMSG
