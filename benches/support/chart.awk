# Draws the ratios as SVG bars, on a logarithmic scale that starts from parity. Needs medians.awk.
function log2(value) { return log(value) / log(2) }
function x_of(power) { return LEFT + (power - lowest) / (highest - lowest) * SPAN }

function text(x, y, anchor, words) {
    gsub(/`/, "", words); gsub(/&/, "\\&amp;", words); gsub(/</, "\\&lt;", words)
    printf "<text x='%.1f' y='%d' text-anchor='%s'>%s</text>\n", x, y, anchor, words
}

function draw_bar(row, top,    parity, end) {
    parity = x_of(0); end = x_of(log2(ratio(row)))
    text(LEFT - 8, top + 11, "end", name[row])
    printf "<rect x='%.1f' y='%d' width='%.1f' height='13' fill='%s'/>\n",
        (end < parity ? end : parity), top, (end < parity ? parity - end : end - parity),
        (end < parity ? "#c2571a" : "#2a6fb0")
    text((end < parity ? parity : end) + 5, top + 11, "start", sprintf("%.2f", ratio(row)))
}

END {
    LEFT = 400; SPAN = 400; TOP = 56; PITCH = 18; GAP = 10
    # Of these, one has too many rows, in one arcrt does more than the peer, one repeats names,
    # and one has another peer.
    UNCHARTED = "^(calls|checks|mimalloc|lsar)$"
    lowest = 0; highest = 1; bottom = TOP
    for (row = 1; row <= rows; row++) {
        if (!ratio(row) || suite[row] ~ UNCHARTED) continue
        while (log2(ratio(row)) < lowest) lowest--
        while (log2(ratio(row)) > highest) highest++
        if (previous && suite[row] != suite[previous]) bottom += GAP
        top_of[row] = bottom; bottom += PITCH; previous = row
    }
    width = LEFT + SPAN + 56
    printf "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' ", width, bottom + 12
    print "font-family='sans-serif' font-size='12' fill='#222'>"
    print "<rect width='100%' height='100%' fill='#fff'/>"
    text(width / 2, 20, "middle", "The peer's cost divided by arcrt's: beyond 1×, arcrt is ahead")
    for (power = lowest; power <= highest; power++) {
        printf "<path d='M%.1f %d V%d' stroke='%s'/>\n", x_of(power), TOP - 6, bottom,
            (power ? "#ddd" : "#222")
        text(x_of(power), TOP - 12, "middle", 2 ^ power "×")
    }
    for (row = 1; row <= rows; row++) if (row in top_of) draw_bar(row, top_of[row])
    print "</svg>"
}
