Name:           rdmainfo
Version:        1.2.0
Release:        1%{?dist}
Summary:        Inspect, diagnose and test InfiniBand and RoCE adapters
License:        BSD-2-Clause
Source0:        %{name}-%{version}.tar.xz

BuildRequires:  gcc
BuildRequires:  meson >= 0.56
BuildRequires:  pkgconfig(json-c) >= 0.13
BuildRequires:  pkgconfig(libelf)
BuildRequires:  pkgconfig(expat)
BuildRequires:  pkgconfig(libibumad)
BuildRequires:  pkgconfig(librdmacm)
BuildRequires:  pkgconfig(libibverbs) >= 1.11.33
BuildRequires:  pkgconfig(libnl-3.0)
BuildRequires:  pkgconfig(libpci)
BuildRequires:  pkgconfig(ncursesw)
BuildRequires:  pkgconfig(smartcols)
# On Rocky and RHEL, from EPEL.
BuildRequires:  scdoc
%if 0%{?rhel} == 8
BuildRequires:  systemd
%else
BuildRequires:  systemd-rpm-macros
%endif

%bcond_without check
%if %{with check}
BuildRequires:  pkgconfig(cmocka)
%endif

Requires:       librdmainfo%{?_isa} = %{version}-%{release}

%description
rdmainfo lists the RDMA devices, ports, GIDs, counters and communication
libraries of a node, checks them for faults, compares nodes with each other,
and measures latency and bandwidth between two nodes or in a whole cluster. It
prints tables, JSON and Prometheus metrics.

Timers that write the metrics and a service that logs device events are
included, and are off by default. There are also alert rules for Prometheus
and a dashboard for Grafana.

%package compat
Summary:        Drop-in replacements for the libibverbs utilities
Requires:       librdmainfo%{?_isa} = %{version}-%{release}
# No Obsoletes: the swap is the administrator's choice, never part of an upgrade.
Provides:       libibverbs-utils
Provides:       libibverbs-utils%{?_isa}
Conflicts:      libibverbs-utils

%description compat
ibv_devices, ibv_devinfo, ibv_asyncwatch and the five ibv_*_pingpong programs,
built on librdmainfo. They have the options, output and exit statuses of those
in libibverbs-utils, so that existing scripts keep working.

%package -n librdmainfo
Summary:        Library to inspect, diagnose and test RDMA adapters
# Loaded at run time, so rpm does not see them.
Requires:       elfutils-libelf%{?_isa}
Requires:       expat%{?_isa}
Requires:       librdmacm%{?_isa}
# Loaded at run time, for the names of adapters.
Recommends:     pciutils-libs%{?_isa}
Recommends:     hwdata

%description -n librdmainfo
librdmainfo reads the devices, ports and software of an InfiniBand or RoCE
node, judges them, watches for events, and runs traffic tests.

%package -n librdmainfo-devel
Summary:        Development files for librdmainfo
Requires:       librdmainfo%{?_isa} = %{version}-%{release}

%description -n librdmainfo-devel
The headers of librdmainfo, examples, and the files for pkg-config and CMake.

%package -n librdmainfo-static
Summary:        Static library of librdmainfo
Requires:       librdmainfo-devel%{?_isa} = %{version}-%{release}

%description -n librdmainfo-static
librdmainfo.a, for programs that link librdmainfo statically.

%prep
%autosetup

%build
%meson -Dcompat=true -Dman=enabled -Dsystemd_units=%{_unitdir} \
    -Dtests=%{?with_check:enabled}%{!?with_check:disabled}
%meson_build

%install
%meson_install
for program in %{buildroot}%{_bindir}/ibv_*; do
    ln -s ../man7/rdmainfo-compat.7 "%{buildroot}%{_mandir}/man1/${program##*/}.1"
done

%check
%if %{with check}
%meson_test --suite unit
%endif

%post
%systemd_post rdmainfo-asyncwatch.service rdmainfo-metrics.timer rdmainfo-modules.timer

%preun
%systemd_preun rdmainfo-asyncwatch.service rdmainfo-metrics.timer rdmainfo-modules.timer
# These would stop by themselves, but possibly only after their files are gone.
%systemd_preun rdmainfo-modules-cleanup.service rdmainfo-metrics-folder.service

%postun
%systemd_postun_with_restart rdmainfo-asyncwatch.service

%files
%doc docs/*.md docs/*.svg
%{_bindir}/rdmainfo
%{_bindir}/rdmainfo-*
%{_unitdir}/rdmainfo-*
%{_datadir}/rdmainfo/
%{_datadir}/bash-completion/
%{_datadir}/fish/
%{_datadir}/zsh/
%{_mandir}/man1/rdmainfo*.1*

%files compat
%{_bindir}/ibv_*
%{_mandir}/man1/ibv_*.1*
%{_mandir}/man7/rdmainfo-compat.7*

%files -n librdmainfo
%license LICENSE
%{_libdir}/librdmainfo.so.1{,.*}
%{_libdir}/rdmainfo/

%files -n librdmainfo-devel
%doc examples/*.c
%{_includedir}/rdmainfo.h
%{_includedir}/rdmainfo/
%{_libdir}/librdmainfo.so
%{_libdir}/pkgconfig/rdmainfo.pc
%{_libdir}/cmake/
%{_mandir}/man3/librdmainfo.3*

%files -n librdmainfo-static
%{_libdir}/librdmainfo.a

%changelog
* Thu Dec 31 2026 Rdmainfo maintainers <maintainers@users.noreply.rdmainfo.example> - 1.2.0-1
- New commands: bandwidth, mesh and top
- pingpong has --cm and --gpu, runs on EFA, and serves several clients at once
- snapshot has --redact
- Alert rules, a dashboard, and a timer that reads the modules

* Sat Dec 26 2026 Rdmainfo maintainers <maintainers@users.noreply.rdmainfo.example> - 1.1.0-1
- The library starts helper programs, and no longer forks its caller
- Builds with glibc 2.28, gcc 8, meson 0.56, json-c 0.13 and rdma-core 33

* Fri Dec 25 2026 Rdmainfo maintainers <maintainers@users.noreply.rdmainfo.example> - 1.0.0-1
- First release
