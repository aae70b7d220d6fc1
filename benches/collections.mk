# make bench-collections|bench-methods GNUSTEP=/prefix [RUNS=5] [PEER=/path/to/libobjc.so.4.6]
#
# The peer in their tables is GNUstep Base. Base runs on arcrt too, unless PEER names another runtime.
BESIDE_BASE := collections methods

$(BESIDE_BASE:%=$(BENCH)/%): $(BENCH)/%: benches/%.arc.m $(BENCH)/measure.o | $(FOUNDATION)
	$(CLANG) $(BENCH_OBJC_FLAGS) $(FOUNDATION_INCLUDE) $^ -larcrt-foundation $(BENCH_LINK) -o $@

$(BENCH)/on-base/%: benches/%.arc.m $(BENCH)/measure.o
	@mkdir -p $(@D)
	$(CLANG) $(ON_GNUSTEP)

.PHONY: $(BESIDE_BASE:%=bench-%)
bench-collections: ## Time a million items in libarcrt-foundation against GNUstep Base (GNUSTEP=prefix)
bench-methods: ## The same for each family of methods, at 16 and 100,000 elements
$(BESIDE_BASE:%=bench-%): bench-%: $(BENCH_LIBRARY) $(BENCH)/on-base/% $(BENCH)/%
	@benches/run $(or $(PEER),$<) '' $(RUNS) $(BENCH)/on-base/$* >$(BENCH)/$*.tsv
	@sed -i 's/^ours/peer/' $(BENCH)/$*.tsv
	@benches/run $< '' $(RUNS) $(BENCH)/$* >>$(BENCH)/$*.tsv
	@awk -f benches/support/medians.awk -f benches/support/table.awk -f benches/support/mean.awk $(BENCH)/$*.tsv
