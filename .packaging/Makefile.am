pkgconfigdir = $(libdir)/pkgconfig
cmakedir = $(datadir)/cmake/ustack
EXTRA_DIST += .packaging/build-deb .packaging/control .packaging/ustack.pc.in \
	.packaging/ustack-config.cmake.in .packaging/ustack-config-version.cmake.in

if ANALYZER
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = .packaging/ustack.bash
dist_cmake_DATA = .packaging/ustack-heap-check.cmake
CMAKE_CONFIGS = ustack-config.cmake ustack-config-version.cmake
endif

# Written at install time, so that it follows `make install prefix=...`.
install-data-local: install-pkgconfig install-cmake
install-pkgconfig:
	$(MKDIR_P) '$(DESTDIR)$(pkgconfigdir)'
	sed -e 's|[@]prefix@|$(prefix)|' -e 's|[@]libdir@|$(libdir)|' \
		-e 's|[@]includedir@|$(includedir)|' -e 's|[@]VERSION@|$(VERSION)|' \
		$(top_srcdir)/.packaging/ustack.pc.in >'$(DESTDIR)$(pkgconfigdir)/ustack.pc'
	chmod 644 '$(DESTDIR)$(pkgconfigdir)/ustack.pc'

install-cmake:
	for file in $(CMAKE_CONFIGS); do \
		$(MKDIR_P) '$(DESTDIR)$(cmakedir)' && \
		sed -e "s|[@]bindir@|$$(realpath -ms --relative-to='$(cmakedir)' '$(bindir)')|" \
			-e "s|[@]includedir@|$$(realpath -ms --relative-to='$(cmakedir)' '$(includedir)')|" \
			-e 's|[@]VERSION@|$(VERSION)|' \
			$(top_srcdir)/.packaging/$$file.in >'$(DESTDIR)$(cmakedir)'/$$file && \
		chmod 644 '$(DESTDIR)$(cmakedir)'/$$file || exit; \
	done

uninstall-local: uninstall-pkgconfig uninstall-cmake $(UNINSTALL_TARGETS)
uninstall-pkgconfig:
	rm -f '$(DESTDIR)$(pkgconfigdir)/ustack.pc'
uninstall-cmake:
	for file in $(CMAKE_CONFIGS); do rm -f '$(DESTDIR)$(cmakedir)'/$$file; done

# The folders that are ustack's own.
uninstall-hook:
	rmdir '$(DESTDIR)$(docdir)'/*/ '$(DESTDIR)$(docdir)' \
		'$(DESTDIR)$(pkgincludedir)' '$(DESTDIR)$(cmakedir)' \
		'$(DESTDIR)$(collectorexecdir)' 2>/dev/null || true

# A build of its own, with Debian's folders and flags whatever this one was configured with.
deb: distdir
	+$(top_srcdir)/.packaging/build-deb '$(distdir)' '$(VERSION)'
	$(am__remove_distdir)
CLEANFILES += $(PACKAGE)_*.deb

PHONY += deb install-cmake uninstall-cmake install-pkgconfig uninstall-pkgconfig
