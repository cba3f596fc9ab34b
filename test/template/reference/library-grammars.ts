import { ANSIBLE, type Grammar, options } from "./grammars.ts";

/** Jinja's other tags and filters, and ansible-core's other filters, tests and lookups. */
export const LIBRARY: Grammar = {
  ...ANSIBLE,
  case: [[], options`{{ «use» }}  {{ «use» }}  {{ «use» }}  {{ «found» }}  «tags».`],
  t: [
    options`name  blank  padded  lines  wide  quotes  path  'a·well-known·b--c·<i>d</i>·&amp;'  '-12'  'AB'  ('long·words·'·*·9)`,
  ],
  l: [options`numbers  words  []  [1]  [[1,·2],·[3]]`],
  w: [options`1  4  7  12  13`],
  p: [options`path  '/a/../b//c/'  'a.tar.gz'  '.rc'  ''  '//x'  '/etc'  'C:\a\b.txt'`],
  url: [options`'https://u:p@Ex.org:81/a?b=1#c'  'http://[::1]/'  'file:///a'  'a/b%20c+d'  'urn:x:y'`],
  date: [
    options`('2024-02-29·13:05:09'·|·to_datetime)  ('3·Jan·21'·|·to_datetime('%d·%b·%y'))  ('1999-12-31T23:59:59.5+0130'·|·to_datetime('%Y-%m-%dT%H:%M:%S.%f%z'))`,
  ],
  use: [
    [],
    options`«t» | «shape»  «t» | «shape»  «t».«method»  «t».«method»  «t».«method»  «t» | truncate(«w», «bool», leeway=0)  «t» | wordwrap(«w», «bool»)  «t» | center(«w»)
      «t» | comment(«style»)  «l» | «group»  «l» | «group»  «l» | product(«l»)  «l» | zip_longest(«l», fillvalue=0)  [1, 2] | zip(*[«l», «l»])
      «l» | symmetric_difference([1, 9]) | map('string') | sort(case_sensitive=true)  pods | groupby(«path», default='x')  pods | groupby('ready') | map(attribute='grouper')
      «dict» | dictsort  «dict» | items  pods | rekey_on_member(«path»)  [conf, other] | subelements('a.x')  «p» | «onPath»  [«p», «p»] | path_join  [«p», «p»] | commonpath
      «url» | urlsplit  «url» | urldecode  «url» is url  good | urlencode  good | xmlattr  «data» | type_debug  «data» | tojson  [{'b': «t», 'a': [«t», 1]}, «t»] | pprint
      «data» is «kind»  «l» is subset(«l»)  «int» is divisibleby(«w»)  «t» is regex(«pattern», match_type=«how»)  «int» | human_readable  («int» * 999) | filesizeformat(«bool»)
      «size» | human_to_bytes  «w» | «math» | round(6)  1000 | random(«small», «w», seed=«t»)  «l» | random(seed=«int»)  «l» | shuffle(seed=name)  «date».strftime(«when»)
      («date» - «date») | string  («date» - «date»).days  («date» - «date»).total_seconds()  «date» < «date»  «date».isoformat()  «when» | strftime(«w» * 99999999, true)
      '{:«spec»}|{!r}'.format(«scalar», «t»)  '{0[b]}{x:>{y}}'.format(conf, x=«t», y=«w»)  «l».index(1)  ('a: 1↵---↵- ' ~ «w») | from_yaml_all  undef() | default(«w»)`,
  ],
  shape: [
    options`capitalize  title  wordcount  e  striptags  urlencode  md5  sha1  hash('sha256')  to_uuid  pprint  b64encode(urlsafe=true)  regex_escape('posix_basic')`,
  ],
  method: [
    options`lstrip()  rstrip('gc')  rsplit(none,·1)  rsplit('a',·1)  partition('a')  rpartition('a')  removeprefix('n')  removesuffix('1')  title()  capitalize()  swapcase()
      zfill(«w»)  ljust(«w»,·'.')  rjust(«w»)  center(«w»)  count(«part»)  index(«part»)  rfind(«part»)  isdigit()  isalpha()  isalnum()  islower()  isupper()  startswith('c',·1)`,
  ],
  style: [options`'plain'  'c'  'cblock'  'xml'  decoration=';·'  prefix='##',·postfix_count=2`],
  group: [
    options`batch(«small»·|·abs·+·1)  batch(3,·0)  slice(3)  slice(3,·0)  permutations(2)  combinations(2)  product(repeat=2)`,
  ],
  onPath: [options`splitext  normpath  win_basename  win_dirname  win_splitdrive`],
  kind: [
    options`boolean  true  false  integer  float  iterable  sequence  callable  sameas·true  even  odd  truthy  falsy(true)  any  all  nan`,
  ],
  how: [options`'search'  'match'  'fullmatch'`],
  size: [options`'10'  '1.5·MB'  '2g'  '1Kb'  '3·kilobyte'  2.5  'x'`],
  math: [options`log  log(2)  pow(3)  root  root(3)`],
  when: [options`'%F·%T'  '%a·%b·%e·%j'  '%y%m%d-%-d·%I%p'  '%U·%W·%V·%G·%u'  '%c'`],
  spec: [options`∅  5  <5  *^7  05  +d  ,  .2f  8.1%  #x  08b  .2`],
  scalar: [options`n  -1234  big  half  name`],
  found: [
    options`query('«shaper»', «l», «l»)  lookup('«shaper»', «l», «l»)  query('subelements', [conf, other, good], 'a.x', {'skip_missing': «bool»})  query('dict', «dict»)
      query('sequence', '«w»-9/2:n%02d')  query('sequence', 'start=«small» end=«w» stride=«small»')  query('sequence', count=«w», stride=«small»)  lookup('vars', «key» ~ '', default=«w»)
      lookup('vars', 'n', 'name')  query('varnames', '^n')  lookup('template', 'part.j2', template_vars={'x': «w»})  lookup('template', 'list.j2')  query('lines', 'echo a; echo; echo b')
      lookup('ini', «option», section='db', file='db.ini')  lookup('ini', 'port section=db file=db.ini')  lookup('csvfile', «key» ~ ' file=rows.csv delimiter=, col=«small»')
      query('fileglob', '*.«ending»') | map('basename') | sort  lookup('first_found', ['no', 'db.ini']) | basename  query('first_found', {'files': ['no'], 'skip': «bool»})
      lookup('password', '/dev/null', length=«w», chars=['digits', 'ab'], seed=name)  lookup('file', 'no', errors='warn')`,
  ],
  shaper: [options`list  items  indexed_items  nested  together`],
  option: [options`'PORT'  'path'  'note'  'root'  'no'`],
  ending: [options`j2  [ic]??  no`],
  in: [options`a  {{ n }}  {{ x | default('-') }}  ↵b↵`, options`«tags»`],
  tags: [
    [],
    options`{% macro m(x, y=n) %}«in»{{ y }}{% endmacro %}{{ m(«w») }}{{ m(y=1, x=2) }}  {% macro m() %}{{ varargs }}{{ kwargs }}{% endmacro %}{{ m(«w», k=1) }}
      {% macro m() %}[{{ caller(«w») }}]{% endmacro %}{% call(x) m() %}«in»{% endcall %}  {% with x = «w» %}«in»{% endwith %}«in»  {% filter upper | trim %}.«in»{% endfilter %}
      {% set s | upper %}.«in»{% endset %}{{ s }}  {% set ns = namespace(t=0) %}{% for x in numbers %}{% set ns.t = ns.t + x %}«in»{% endfor %}{{ ns.t }}
      {% for x in numbers %}{{ loop.cycle('a', 'b') }}{{ loop.changed(x > 1) }}{% include 'part.j2' %}{% endfor %}  {% include 'no' ignore missing %}«in»
      {% for x in nested recursive %}{{ loop.depth }}{% if x is sequence and x is not string %}({{ loop(x) }}){% endif %}{% endfor %}  {% include ['no', 'part.j2'] «context» %}
      {% import 'macros.j2' as lib «context» %}{{ lib.m(«w») }}{{ lib.k }}{{ lib.v() }}  {% from 'macros.j2' import m as f, v «context» %}{{ f(1, 3) }}{{ v() }}
      {% set c = cycler(1, 2) %}{% set j = joiner() %}{% for x in words %}{{ j() }}{{ c.next() }}{% endfor %}  {% set l = [2, 1] %}{{ l.«change» }}{{ l }}
      {% set _ = numbers.«change» %}{{ numbers }}  {% set d = {'a': 1} %}{% for x in words %}{{ d.«edit» }}{% endfor %}{{ d }}`,
  ],
  context: [options`∅  with·context  without·context`],
  change: [
    options`append(«w»)  extend(words)  insert(«small»,·0)  pop()  pop(«small»)  remove(1)  sort()  reverse()  clear()`,
  ],
  edit: [options`update({x:·1})  update(k=x)  pop(x,·0)  setdefault(x,·[]).append(1)`],
};

/** What needs a collection or a Python library. */
export const COLLECTIONS: Grammar = {
  use: [
    [],
    options`«ip» | ansible.utils.ipaddr(«query»)  «ip» | ansible.utils.ipaddr(«query»)  «ip» | ansible.utils.ipaddr(«query»)  [«ip», «ip»] | ansible.utils.«all»
      «ip» | ansible.utils.«one»  «ip» is ansible.utils.«test»  «mac» | ansible.utils.hwaddr(«form»)  «from» | community.general.json_query("«path»")
      «from» | community.general.json_query("«path»")  «secret» | password_hash(«scheme»)  query('community.general.«lookup»', «from», [1, [2]])`,
  ],
  ip: [
    options`'10.1.2.3'  '10.1.2.3/24'  '10.1.2.0/24'  '10.1.3.0/255.255.255.0'  '8.8.8.9/30'  '192.168.0.0/31'  '127.0.0.1/32'  '224.0.0.1'  'fe80::1'  '2001:db8::/64'
      '2a00:1::5/126'  '::ffff:1.2.3.4'  '3232235777'  'host'  '10.1.2.300'  ''`,
  ],
  query: [
    options`''  'address'  'host/prefix'  'bool'  'broadcast'  'cidr'  'host'  'hostmask'  'int'  'ip/prefix'  'ip_netmask'  'ipv4'  'ipv6'  'first_usable'  'last_usable'  'next_usable'
      'previous_usable'  'range_usable'  'peer'  'link-local'  'lo'  'multicast'  'unicast'  'private'  'public'  'net'  'netmask'  'network'  'subnet'  'prefix'  'revdns'  'size'
      'size_usable'  'type'  'version'  'wrap'  0  3  -1  '10.0.0.0/8'`,
  ],
  all: [options`ipaddr  ipv4  ipv6('address')  ipwrap  cidr_merge  cidr_merge('span')`],
  one: [
    options`ipwrap  ipmath(5)  ipsubnet  ipsubnet(26)  ipsubnet(26,·-1)  ipsubnet(20,·0)  ipsubnet('10.0.0.0/8')  nthhost(2)  next_nth_usable(2)  previous_nth_usable(1)  ip4_hex
      network_in_network('10.1.2.3')  network_in_usable('10.1.2.0')`,
  ],
  test: [options`ip  ipv4  ipv6  ip_address  ipv4_address  loopback  multicast`],
  mac: [options`'1a:0b:3c:4d:5e:6f'  '1A0B.3C4D.5E6F'  '1-2-3-4-5-6'  'no'`],
  form: [options`''  'bool'  'bare'  'cisco'  'linux'  'unix'  'win'  'pgsql'  'int'`],
  from: [options`pods  pods  conf  nested  numbers`],
  path: [
    options`@  a.x  *  []  [0]  [::-1]  [*].name  [].meta.node  [?ready].name`.concat(
      "[?restarts > `0`].{n: name, m: meta.node}",
      "[?name==`etcd`] | [0]",
      "[?!ready || note=='x'].[name]",
    ),
    options`«path»·|·«path»  «function»(«path»)  sort_by(@,·&name)[].name  max_by(@,·&restarts)  map(&name,·@)  [?contains(name,·'d')]`,
  ],
  function: [options`length  keys  sort  reverse  sum  avg  max  to_string  to_array  type  not_null`],
  secret: [options`''  'pw'  wide  (name·*·9)`],
  scheme: [options`'sha512',·'salt',·rounds=5000  'sha256',·'0123456789abcdef',·rounds=1001  'md5',·'salt'`],
  lookup: [options`cartesian  flattened`],
};
