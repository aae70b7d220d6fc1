# Prints the geometric mean of the ratios, and the lowest. Needs medians.awk.
END {
    for (row = 1; row <= rows; row++) {
        if (!ratio(row)) continue
        logarithms += log(ratio(row))
        if (!ratios++ || ratio(row) < ratio(lowest)) lowest = row
    }
    printf "\nGeometric mean of %d ratios: %.2f. The lowest is %.2f (%s).\n",
        ratios, exp(logarithms / ratios), ratio(lowest), name[lowest]
}
