cases:
  mounts, and keeps the line:
    given: echo '# table' >fstab
    look: &mounts grep ' /case/' /proc/self/mountinfo | cut -d' ' -f4-6,8-
    volatile: &utab ^/run/mount
    task: { mount: { path: /case/m, src: scratch, fstype: tmpfs, opts: size=1m, fstab: /case/fstab, state: mounted } }
    leaves: mountpoint -q m && grep -qx 'scratch /case/m tmpfs size=1m 0 0' fstab
  removes a bind mount, its line and its folder:
    slow: true
    given: |
      mkdir source; mkdir -m 710 m; touch source/f; mount -o bind,ro source m
      echo '/case/source /case/m none bind,ro' >fstab
    look: *mounts
    volatile: *utab
    task: { mount: { path: /case/m, fstab: /case/fstab, state: absent } }
    leaves: test ! -e m && test ! -s fstab
    except: { second_undo: The mount hides the folder that came back. }
    finally: umount m; test "$(stat -c %a m)" = 710
  remounts:
    slow: true
    given: mkdir m; mount -t tmpfs -o nosuid,size=1m scratch m
    look: *mounts
    volatile: *utab
    task: { mount: { path: /case/m, opts: "ro,noexec,size=2m", state: remounted } }
    leaves: findmnt -no OPTIONS /case/m | grep -q '^ro,.*noexec.*size=2048k'
    except: { second_plan: It remounts each time. }
    finally: umount m
  unmounts a tmpfs:
    slow: true
    given: mkdir m; mount -t tmpfs scratch m
    look: *mounts
    volatile: *utab
    task: { mount: { path: /case/m, state: unmounted } }
    leaves: "! mountpoint -q m"
    except: { undo: Its files were in memory. }
