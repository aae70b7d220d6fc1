# Installing and packaging. packaging/files lists what goes where.

PREFIX ?= /usr/local
DESTDIR ?=
VERSION := $(shell sed -n '0,/^version = /s/^version = "\(.*\)"/\1/p' Cargo.toml)

export PREFIX DESTDIR
PACKAGING := BUILD=$(BUILD) VERSION=$(VERSION) SONAME=$(SONAME) \
	FOUNDATION_SONAME=$(FOUNDATION_SONAME) OBJC_ABI_FLAGS='$(OBJC_ABI_FLAGS)' packaging

.PHONY: install uninstall install-libobjc uninstall-libobjc deb test-install
install: all ## Install under PREFIX (/usr/local), staged in DESTDIR if that is set
	@$(PACKAGING)/files install

uninstall: ## Remove what `make install` put there
	@$(PACKAGING)/files uninstall

install-libobjc: runtime $(CHECKED) ## Install the runtime under PREFIX in the place of GNUstep's libobjc2
	@FORCE='$(FORCE)' $(PACKAGING)/libobjc install

uninstall-libobjc: ## Remove that, and put back what FORCE=1 replaced
	@$(PACKAGING)/libobjc uninstall

deb: all ## Build a Debian package in build/
	@$(PACKAGING)/deb

# SYSTEM=1 has dpkg install the package for the length of the test.
test-install: | $(AFTER_SETUP) ## Install and package a clone of HEAD, and use both copies
	@packaging/check $(if $(SYSTEM),--system)
