#!/bin/sh
# repositories.sh FORMAT FOLDER: builds a small repository of deb or rpm packages in FOLDER/repo. The
# packages in FOLDER/loose are in no repository.
set -eu
format=$1 top=$2
work=$(mktemp -d)
mkdir -p "$top/repo" "$top/loose"

# FOLDER NAME VERSION [FIELD...], with fields in Debian's words. `pre` and `post` are scripts.
deb() {
  folder=$1 name=$2 version=$3 root=$work/$2-$3
  shift 3
  mkdir -p "$root/DEBIAN" "$root/opt/$name" "$root/etc"
  echo "$version" >"$root/opt/$name/version"
  printf 'Package: %s\nVersion: %s-1\nArchitecture: all\nMaintainer: lab\nSection: misc\nDescription: %s\n' \
    "$name" "$version" "$name" >"$root/DEBIAN/control"
  for field; do
    case $field in
    pre:* | post:*)
      printf '#!/bin/sh\n%s\n' "${field#*:}" >"$root/DEBIAN/${field%%:*}inst"
      chmod 755 "$root/DEBIAN/${field%%:*}inst"
      ;;
    config) echo "size=$version" >"$root/etc/$name.conf" && echo "/etc/$name.conf" >"$root/DEBIAN/conffiles" ;;
    Obsoletes:*) printf 'Conflicts:%s\nReplaces:%s\n' "${field#*:}" "${field#*:}" >>"$root/DEBIAN/control" ;;
    *) echo "$field" >>"$root/DEBIAN/control" ;;
    esac
  done
  dpkg-deb -Znone --build "$root" "$top/$folder/${name}_$version-1_all.deb" >/dev/null
}

rpm() {
  folder=$1 name=$2 version=$3 sections='' files=/opt/$2/$3
  shift 3
  {
    printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: %s\nLicense: MIT\nBuildArch: noarch\nAutoReqProv: no\n' \
      "$name" "$version" "$name"
    for field; do
      case $field in
      # Lua is built into rpm, so no package needs to provide a shell.
      pre:* | post:*) sections="$sections%${field%%:*} -p <lua>\nassert(os.execute('${field#*:}'))\n" ;;
      config) files="$files\n%config(noreplace) /etc/$name.conf" ;;
      *) echo "$field" | sed 's/^Depends/Requires/; s/[()]//g' ;;
      esac
    done
    printf '%b\n' "%description\n$name\n%install\nmkdir -p %{buildroot}/opt/$name %{buildroot}/etc" \
      "touch %{buildroot}/opt/$name/$version\necho size=$version >%{buildroot}/etc/$name.conf" \
      "$sections%files\n%dir /opt/$name\n$files"
  } >"$work/spec"
  rpmbuild --quiet -bb --define "_topdir $work" --define "_rpmdir $top/$folder" --define '__os_install_post %{nil}' \
    --define '__check_files %{nil}' --define '_rpmfilename %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm' "$work/spec"
}

for release in 1.0 2.0; do
  "$format" repo demo $release "Depends: demo-lib (>= $release)" config
  "$format" repo demo-lib $release
  "$format" repo core $release
done
"$format" repo tool 1.0 "Recommends: extra" "Provides: gadget"
"$format" repo extra 1.0
"$format" repo successor 1.0 "Obsoletes: extra"
"$format" repo orphan 2.0
"$format" loose base 1.0
"$format" loose orphan 1.0
"$format" loose single 1.0 "Depends: demo-lib"
"$format" repo fails-early 1.0 "Depends: demo-lib" "pre:exit 1"
"$format" repo fails-late 1.0 "Depends: demo-lib" "post:test -e /run/mended"
"$format" repo waits 1.0 "Depends: demo-lib" "post:touch /run/waiting; until test -e /run/go; do sleep 0.1; done"

cd "$top/repo"
if [ "$format" = rpm ]; then
  createrepo_c --quiet .
else
  for file in *.deb; do
    dpkg-deb --field "$file"
    printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "$file" "$(wc -c <"$file")" "$(sha256sum <"$file" | cut -d' ' -f1)"
  done >Packages
  printf 'Suite: lab\nDate: %s\nSHA256:\n %s %s Packages\n' "$(date -Ru)" "$(sha256sum <Packages | cut -d' ' -f1)" "$(wc -c <Packages)" >Release
fi
rm -rf "$work"
