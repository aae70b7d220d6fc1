# compare.awk LIMITS PROFILE...: prints how many of the runtime's own instructions each path took,
# and fails if one is over its limit. The C library's are left out, as they vary with its version.
FILENAME == ARGV[1] {
    if (NF && $1 !~ /^#/) { paths[++count] = $1; limit[$1] = $2 }
    next
}

/^desc: Trigger:/ { path = $3 == "Client" ? $5 : ""; times[path] = $6 }
/^ob=/ { in_runtime = /libobjc\.so/ }
# The line after this one is what the callee cost, which is also listed under the callee.
/^calls=/ { getline; next }
/^[0-9]/ && in_runtime { instructions[path] += $2 }

END {
    for (i = 1; i <= count; i++) {
        path = paths[i]
        each = instructions[path] ? int(instructions[path] / times[path] + 0.5) : 0
        verdict = !each ? "FAIL: not counted" : each > limit[path] ? "FAIL: over the limit" : "ok"
        printf "%-32s %4d of at most %4d  %s\n", path, each, limit[path], verdict
        failed += verdict != "ok"
    }
    printf "%d passed, %d failed\n", count - failed, failed
    exit failed > 0
}
