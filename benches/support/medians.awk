# Reads the output of benches/run. Rows are numbered in the order in which they first appear.
BEGIN { FS = "\t" }

{
    key = $2 FS $4 FS $5
    if (!(key in row_of)) {
        row_of[key] = ++rows
        suite[rows] = $2; is_cost[rows] = $3 == "cost"; name[rows] = $4; unit[rows] = $5
    }
    add($1, row_of[key], $6)
    if ($7 > 0) add("floor", row_of[key], $7)
}

# Keeps each series sorted.
function add(series, row, value,    i) {
    for (i = ++count[series, row]; i > 1 && sample[series, row, i - 1] > value + 0; i--)
        sample[series, row, i] = sample[series, row, i - 1]
    sample[series, row, i] = value + 0
    suite_has[suite[row], series] = 1
}

function has(series, row) { return (series, row) in count }

function median(series, row,    n) {
    n = count[series, row]
    return (sample[series, row, int((n + 1) / 2)] + sample[series, row, int(n / 2) + 1]) / 2
}

# Half the distance between the quartiles, as a percentage of the median.
function spread(series, row,    n, quarter, middle) {
    n = count[series, row]; quarter = int((n + 3) / 4); middle = median(series, row)
    return middle ? 50 * (sample[series, row, n + 1 - quarter] - sample[series, row, quarter]) / middle : 0
}

# How many times the peer's cost exceeds ours, or 0 if the two are not compared.
function ratio(row) {
    return is_cost[row] && has("peer", row) ? median("peer", row) / median("ours", row) : 0
}
