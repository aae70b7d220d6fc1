# Prints a Markdown table for each suite. Needs medians.awk.
function cell(series, row) {
    if (!((suite[row], series) in suite_has)) return ""
    if (!has(series, row)) return " |"
    if (series == "floor") return sprintf(" %.1f |", median(series, row))
    return sprintf(" %.1f ±%.0f%% |", median(series, row), spread(series, row))
}

END {
    for (row = 1; row <= rows; row++) {
        floors = (suite[row], "floor") in suite_has
        compared = (suite[row], "peer") in suite_has
        if (suite[row] != suite[row - 1]) {
            printf "%s| %s | Unit |%s arcrt |%s\n", (row > 1 ? "\n" : ""), suite[row],
                (floors ? " Floor |" : ""), (compared ? " Peer | Peer ÷ arcrt |" : "")
            printf "|---|---|%s--:|%s\n", (floors ? "--:|" : ""), (compared ? "--:|--:|" : "")
        }
        printf "| %s | %s |%s%s%s", name[row], unit[row],
            cell("floor", row), cell("ours", row), cell("peer", row)
        print ratio(row) ? sprintf(" %.2f |", ratio(row)) : compared ? " |" : ""
    }
}
