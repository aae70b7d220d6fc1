# Heap snapshots, read by memlab. It comes from npm, without the scripts that would fetch a browser.

MEMLAB := $(BUILD)/memlab
MEMLAB_TEST := tools/arcrt-heap/tests/memlab

$(MEMLAB)/node_modules: $(MEMLAB_TEST)/package.json $(MEMLAB_TEST)/package-lock.json | $(AFTER_SETUP)
	@mkdir -p $(@D) && cp $^ $(@D)
	cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

$(MEMLAB)/web: $(MEMLAB_TEST)/web.arc.m $(FOUNDATION) | $(RUNTIME)
	@mkdir -p $(@D)
	$(CLANG) $(OBJC_ABI_FLAGS) -fobjc-arc $(WARNINGS) -Werror $(OBJCFLAGS) -Iinclude $< \
		-L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib' -larcrt-base -lobjc -o $@

.PHONY: test-memlab
test-memlab: all $(MEMLAB)/node_modules $(MEMLAB)/web ## Have memlab confirm the counts and sizes in heap snapshots
	@$(BUILD)/bin/arcrt-check --checks heap --snapshot $(MEMLAB)/web.heapsnapshot -- $(MEMLAB)/web
	@NODE_PATH=$(MEMLAB)/node_modules node $(MEMLAB_TEST)/compare.js $(BUILD)/bin/arcrt-heap \
		$(MEMLAB)/web.heapsnapshot crates/heap-graph/tests/stored/*
