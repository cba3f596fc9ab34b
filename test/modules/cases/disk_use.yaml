cases:
  names what fills a disk, a deleted file included:
    given: |
      mkdir disk; mount -t tmpfs -o size=1m small disk; mkdir disk/a
      head -c 600k /dev/zero >disk/a/big; head -c 300k /dev/zero >disk/gone
      systemd-run -q --unit holder -p Type=exec -p StandardInput=file:/case/disk/gone sleep 300
      rm disk/gone
    finally: systemctl stop holder; umount disk
    task: { disk_use: { paths: [/case/disk, /case/disk/a, /case/none] } }
    returns:
      - r.disks | length == 1 and r.full[0].percent == 88
      - r.full[0].largest | map(attribute='path') | list == ['/case/disk/a/big', '/case/disk/gone']
      - r.full[0].largest[1].holder is match('sleep')
