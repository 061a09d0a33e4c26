# onsoc.ko is built by Kbuild, for one kernel at a time: see Makefile.

find_library(CRYPTSETUP_LIBRARY cryptsetup REQUIRED)
find_library(DEVMAPPER_LIBRARY devmapper REQUIRED)

add_executable(onsocctl
  onsocctl/main.c
  onsocctl/mapping.c
  onsocctl/module.c
  onsocctl/passphrase.c
  onsocctl/process.c
  onsocctl/status.c
  onsocctl/volume.c)
target_include_directories(onsocctl PRIVATE include)
target_compile_definitions(onsocctl PRIVATE _GNU_SOURCE)
target_compile_options(onsocctl PRIVATE
  -Wall -Wextra $<$<BOOL:${ONSOC_WERROR}>:-Werror>)
target_link_libraries(onsocctl PRIVATE ${CRYPTSETUP_LIBRARY} ${DEVMAPPER_LIBRARY})
