# The hooks for the root disk and for sleep (docs/laptop.md). They work only at Debian's own paths,
# so they are in the package onsocctl and in no other installation.

set(packaged COMPONENT onsocctl EXCLUDE_FROM_ALL)
set(units lib/systemd/system)

install(FILES crypttab/crypttab.sh DESTINATION lib/onsoc ${packaged})
install(PROGRAMS crypttab/ask crypttab/attach crypttab/attach-unit crypttab/boot-modules
                 crypttab/check crypttab/notify crypttab/onsocctl-files crypttab/update-boot
                 sleep/after-sleep sleep/before-sleep sleep/wake-prompt
        DESTINATION lib/onsoc ${packaged})

install(FILES crypttab/attach.conf RENAME onsoc.conf
        DESTINATION ${units}/systemd-cryptsetup@.service.d ${packaged})
install(FILES crypttab/onsoc-check.service sleep/onsoc-sleep.service
        DESTINATION ${units} ${packaged})
# Neither has an [Install] section: they do nothing unless crypttab asks, and are then not optional.
foreach(link multi-user.target.wants/onsoc-check.service sleep.target.requires/onsoc-sleep.service)
  cmake_path(GET link FILENAME unit)
  cmake_path(GET link PARENT_PATH folder)
  file(CREATE_LINK ../${unit} ${CMAKE_CURRENT_BINARY_DIR}/${unit} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${unit} DESTINATION ${units}/${folder} ${packaged})
endforeach()

install(PROGRAMS initramfs-tools/hook RENAME onsoc
        DESTINATION share/initramfs-tools/hooks ${packaged})
foreach(stage local-top local-block)
  install(PROGRAMS initramfs-tools/open-volumes RENAME onsoc
          DESTINATION share/initramfs-tools/scripts/${stage} ${packaged})
endforeach()
# After 90crypt, whose crypttab it adds to.
install(PROGRAMS dracut/module-setup.sh DESTINATION lib/dracut/modules.d/91onsoc ${packaged})

install(FILES crypttab/grub.cfg RENAME onsoc.cfg DESTINATION /etc/default/grub.d ${packaged})
install(FILES crypttab/onsoc-notice.desktop DESTINATION /etc/xdg/autostart ${packaged})
install(PROGRAMS debian/header-postinst RENAME onsoc
        DESTINATION /etc/kernel/header_postinst.d ${packaged})
