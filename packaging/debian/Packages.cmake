# The Debian packages: `cmake --build build --target package` leaves them in build/packages/.

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The onsoc authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "") # Each package has its own.
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_BINARY_DIR}/")

get_cmake_property(packages COMPONENTS)

# describe(PACKAGE SUMMARY TEXT FIELD VALUE...), with the fields as CPack names them.
function(describe package summary text)
  if(NOT package IN_LIST packages)
    return()
  endif()
  string(TOUPPER CPACK_DEBIAN_${package} variable)
  set(${variable}_DESCRIPTION "${summary}\n${text}" PARENT_SCOPE)
  set(fields NAME ${package} ${ARGN})
  while(fields)
    list(POP_FRONT fields field value)
    set(${variable}_PACKAGE_${field} ${value} PARENT_SCOPE)
  endwhile()
  install(FILES ${PROJECT_SOURCE_DIR}/LICENSE RENAME copyright
          DESTINATION share/doc/${package} COMPONENT ${package})
endfunction()

set(same "(= ${PROJECT_VERSION})")

describe(onsoc-verify "proves that machine code keeps secrets out of DRAM"
  "Checks ELF files for x86-64, Arm and RISC-V. It needs no source or compiler."
  SECTION devel)

# The plugin names no library, so dpkg-shlibdeps cannot see that it needs Clang's.
describe(onsoc "C and C++ compiler that keeps secrets in registers"
  "onsoc-cc, its headers and libraries, and support for CMake, pkg-config and Kbuild."
  SECTION devel
  DEPENDS "onsoc-verify ${same}, clang-${LLVM_VERSION_MAJOR} (>= 1:${LLVM_PACKAGE_VERSION})"
  SUGGESTS "lld-${LLVM_VERSION_MAJOR}")

describe(onsocctl "encrypts disks and memory with no key in DRAM"
  "The command that controls onsoc.ko, and its hooks for boot, sleep and the screen lock."
  SECTION admin
  DEPENDS "cryptsetup-bin, dmsetup, kbd, kmod"
  RECOMMENDS "onsoc-dkms ${same}, cryptsetup-initramfs | dracut")
foreach(file conffiles postinst postrm prerm)
  configure_file(debian/onsocctl.${file} onsocctl/${file} COPYONLY)
  list(APPEND CPACK_DEBIAN_ONSOCCTL_PACKAGE_CONTROL_EXTRA
       ${CMAKE_CURRENT_BINARY_DIR}/onsocctl/${file})
endforeach()

describe(onsoc-dkms "source of onsoc.ko, for DKMS"
  "The module is built for each Linux from 6.1 to 7.3, and is installed only if it is proved."
  SECTION kernel
  ARCHITECTURE all
  SHLIBDEPS OFF
  DEPENDS "dkms (>= 3.0.10), onsoc ${same}"
  RECOMMENDS "onsocctl ${same}")
foreach(script postinst prerm)
  configure_file(debian/onsoc-dkms.${script} onsoc-dkms/${script} @ONLY)
  list(APPEND CPACK_DEBIAN_ONSOC-DKMS_PACKAGE_CONTROL_EXTRA
       ${CMAKE_CURRENT_BINARY_DIR}/onsoc-dkms/${script})
endforeach()

include(CPack)
