# make bench [SUITES="paths sends"] [RUNS=5] [PEER=/path/to/libobjc.so.4.6] [GNUSTEP=/prefix]
#            [LIBDISPATCH=/prefix] [GCC_PEER=/path/to/libobjc.so.4]
#
# Prints a table for each suite, and keeps them in build/bench/results.md. With PEER, the same
# binaries also run on that library, and build/bench/ratios.svg charts the ratios. GNUSTEP names
# the prefix of an installed GNUstep Base (2.x ABI), for the suites of benches/gnustep/; `desktop`
# runs if Gorm is installed there too. LIBDISPATCH names that of libdispatch, for `queues`. GCC_PEER
# names GCC's runtime, with which `lsar` is compared.
RUNS ?= 5
BENCH := $(BUILD)/bench
SUITES ?= paths sends calls arc_workload contention $(UNCOMPARED_SUITES) \
	$(if $(LIBDISPATCH),queues) $(if $(GCC_PEER),$(GCC_SUITES)) \
	$(if $(GNUSTEP),foundation startup $(SCRIPT_SUITES) $(if $(wildcard $(GNUSTEP)/bin/Gorm),desktop))
SCRIPT_SUITES := tools mimalloc checks checkers
GCC_SUITES := lsar
# These use libarcrt-foundation, or would take libobjc2 many minutes.
UNCOMPARED_SUITES := scaling crowds snapshots tagged_numbers

BENCH_FLAGS := -O2 -gdwarf-4 -Wall -Wextra -Werror -pthread
BENCH_OBJC_FLAGS = $(BENCH_FLAGS) -fobjc-runtime=gnustep-2.0 -fblocks $(if $(filter %.arc.m,$<),-fobjc-arc)
BENCH_LIBRARY := $(BUILD)/lib/libobjc.so.4.6
BENCH_HEADERS := $(wildcard benches/support/*.h)
BENCH_SUPPORT := $(addprefix $(BENCH)/,measure.o root.o operations.o)
BENCH_LINK := -L$(BUILD)/lib -Wl,-rpath,$(abspath $(BUILD)/lib) -lobjc -lm

$(BENCH):
	mkdir -p $@

$(BENCH)/%.o: benches/support/%.c $(BENCH_HEADERS) | $(BENCH)
	$(CLANG) $(BENCH_FLAGS) -fPIC -c $< -o $@

$(BENCH)/%.o: benches/support/%.m $(BENCH_HEADERS) | $(BENCH)
	$(CLANG) $(BENCH_OBJC_FLAGS) -Iinclude -c $< -o $@

$(addprefix $(BENCH)/,paths sends calls contention scaling crowds): $(BENCH)/%: benches/%.m $(BENCH_SUPPORT) | $(BENCH_LIBRARY)
	$(CLANG) $(BENCH_OBJC_FLAGS) -Iinclude $^ $(BENCH_LINK) -o $@

$(BENCH)/snapshots: benches/snapshots.m $(BENCH_SUPPORT) | $(BENCH_LIBRARY) $(CHECKER)
	$(CLANG) $(BENCH_OBJC_FLAGS) -Iinclude $^ $(BENCH_LINK) -o $@

$(BENCH)/arc_workload: benches/arc_workload.arc.m $(BENCH_SUPPORT) | $(BENCH_LIBRARY)
	$(CLANG) $(BENCH_OBJC_FLAGS) -Iinclude $^ $(BENCH_LINK) -o $@

$(BENCH)/tagged_numbers: benches/tagged_numbers.m $(BENCH)/measure.o | $(BUILD)/lib/libarcrt-foundation.so
	$(CLANG) $(BENCH_OBJC_FLAGS) -Iinclude $^ -larcrt-base $(BENCH_LINK) -o $@

# The runtime comes first, so that its blocks runtime is the one that libdispatch uses.
$(BENCH)/queues: benches/queues.arc.m $(BENCH)/measure.o $(BENCH)/root.o | $(BENCH_LIBRARY)
	$(if $(LIBDISPATCH),,$(error queues needs LIBDISPATCH=, the prefix of an installed libdispatch))
	$(CLANG) $(BENCH_OBJC_FLAGS) -Iinclude -isystem $(LIBDISPATCH)/include $^ $(BENCH_LINK) \
	    $(LIBDISPATCH)/lib/libdispatch.so -Wl,-rpath,$(abspath $(LIBDISPATCH))/lib -o $@

$(BENCH)/lsar: benches/gcc/lsar | $(BENCH)/1-files.zip $(BENCH)/20000-files.zip
	ln -sf $(abspath $<) $@

$(BENCH)/%-files.zip: | $(BENCH)
	mkdir -p $@.d && cd $@.d && for i in $$(seq $*); do echo $$i >file-$$i.txt; done && zip -qr ../$(@F) .
	rm -r $@.d

# Built against Base's own runtime and headers, as its users' programs are.
ON_GNUSTEP = $(if $(GNUSTEP),,$(error $(@F) needs GNUSTEP=, the prefix of an installed GNUstep Base)) \
	$(BENCH_OBJC_FLAGS) -isystem $(GNUSTEP)/include $^ -L$(GNUSTEP)/lib \
	-Wl,-rpath,$(abspath $(GNUSTEP))/lib -lgnustep-base -lobjc -lm -o $@

$(BENCH)/foundation $(BENCH)/startup: $(BENCH)/%: benches/gnustep/%.arc.m $(BENCH)/measure.o
	$(CLANG) $(ON_GNUSTEP)

$(BENCH)/foundation_asan: benches/gnustep/foundation.arc.m $(BENCH)/measure.o
	$(SANITIZER_CLANG) -fsanitize=address $(ON_GNUSTEP)

$(BENCH)/desktop_driver.so: benches/gnustep/desktop_driver.m $(BENCH)/measure.o
	$(CLANG) -shared -fPIC -Wno-unused-parameter $(ON_GNUSTEP) -lgnustep-gui

$(addprefix $(BENCH)/,$(SCRIPT_SUITES) desktop): $(BENCH)/%: benches/gnustep/% | $(BENCH)/foundation
	ln -sf $(abspath $<) $@
$(BENCH)/checks: | $(CHECKER)
$(BENCH)/checkers: | $(BENCH)/foundation_asan $(CHECKER)
$(BENCH)/desktop: | $(BENCH)/desktop_driver.so

BENCH_RUN = BENCH=$(abspath $(BENCH)) GNUSTEP=$(abspath $(GNUSTEP)) benches/run

.PHONY: bench
bench: $(BENCH_LIBRARY) $(addprefix $(BENCH)/,$(SUITES)) ## Run the benchmarks (see benches/bench.mk for PEER= and more)
	@$(BENCH_RUN) $< '$(PEER)' $(RUNS) \
	    $(addprefix $(BENCH)/,$(filter-out $(UNCOMPARED_SUITES) checkers $(GCC_SUITES),$(SUITES))) >$(BENCH)/samples.tsv
	@$(BENCH_RUN) $< '$(GCC_PEER)' $(RUNS) \
	    $(addprefix $(BENCH)/,$(filter $(GCC_SUITES),$(SUITES))) >>$(BENCH)/samples.tsv
	@$(BENCH_RUN) $< '' $(RUNS) \
	    $(addprefix $(BENCH)/,$(filter $(UNCOMPARED_SUITES) checkers,$(SUITES))) >>$(BENCH)/samples.tsv
	@awk -f benches/support/medians.awk -f benches/support/table.awk \
	    $(BENCH)/samples.tsv >$(BENCH)/results.md
	@$(if $(PEER),awk -f benches/support/medians.awk -f benches/support/chart.awk \
	    $(BENCH)/samples.tsv >$(BENCH)/ratios.svg)
	@cat $(BENCH)/results.md

include benches/collections.mk benches/leaks.mk benches/instructions/instructions.mk
