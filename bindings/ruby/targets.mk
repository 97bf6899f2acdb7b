# The Makefile's targets for the gem.

.PHONY: package-ruby test-ruby

package-ruby: ## Make the gem, in dist/
	@mkdir -p dist
	@gem build --silent bindings/ruby/rawops.gemspec --output dist/rawops-$(VERSION).gem

test-ruby: build needs-test ## Run RuboCop, the gem's tests and the manual's Ruby
	cd bindings/ruby && rubocop
	RAWOPS_LIBRARY=$(CURDIR)/rawops/librawops.so.0 ruby -w -I bindings/ruby/lib \
		-e 'Dir["./bindings/ruby/test/*_test.rb"].each { require _1 }'
	$(PYTHON) -m pytest -q tests/ruby
