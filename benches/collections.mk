# make bench-collections GNUSTEP=/prefix [RUNS=5] [PEER=/path/to/libobjc.so.4.6]
#
# The peer in its table is GNUstep Base. Base runs on arcrt too, unless PEER names another runtime.

$(BENCH)/collections: benches/collections.arc.m $(BENCH)/measure.o | $(FOUNDATION)
	$(CLANG) $(BENCH_OBJC_FLAGS) $(FOUNDATION_INCLUDE) $^ -larcrt-foundation $(BENCH_LINK) -o $@

$(BENCH)/on-base/collections: benches/collections.arc.m $(BENCH)/measure.o
	@mkdir -p $(@D)
	$(CLANG) $(ON_GNUSTEP)

.PHONY: bench-collections
bench-collections: $(BENCH_LIBRARY) $(BENCH)/on-base/collections $(BENCH)/collections ## Time libarcrt-foundation against GNUstep Base (GNUSTEP=prefix)
	@benches/run $(or $(PEER),$<) '' $(RUNS) $(BENCH)/on-base/collections >$(BENCH)/collections.tsv
	@sed -i 's/^ours/peer/' $(BENCH)/collections.tsv
	@benches/run $< '' $(RUNS) $(BENCH)/collections >>$(BENCH)/collections.tsv
	@awk -f benches/support/medians.awk -f benches/support/table.awk $(BENCH)/collections.tsv
