import fc from "fast-check";

/** Each rule has leaves, and forms in which `«rule»` is expanded again. */
export type Grammar = Record<string, [leaves: string[], forms?: string[]]>;

/** Alternatives are set apart by two spaces or a line end. */
export function options(text: TemplateStringsArray): string[] {
  return (text.raw[0] ?? "")
    .trim()
    .split(/\s{2,}/)
    .map((one) => one.replaceAll("↵", "\n").replaceAll("·", " ").replaceAll("∅", ""));
}

export function generate(grammar: Grammar, start: string, count: number, seed: number): string[] {
  const [dice] = fc.sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed, numRuns: 1 });
  const roll = (sides: number) => dice.next().value % sides;
  const expand = (text: string, depth: number): string =>
    text.replace(/«(\w+)»/g, (_, rule) => {
      const [leaves, forms = []] = grammar[rule];
      const from = leaves.length === 0 || (forms.length > 0 && roll(4) >= depth) ? forms : leaves;
      return expand(from[roll(from.length)], depth + 1);
    });
  const distinct = new Set<string>();
  while (distinct.size < count) distinct.add(expand(start, 0));
  return [...distinct];
}

export const JINJA: Grammar = {
  any: [[], options`«int»  «int»  «float»  «text»  «text»  «bool»  «list»  «list»  «dict»  «odd»`],
  odd: [
    options`none  nil  typo  conf.typo  numbers[9]  conf['2']  nested[1][1]  pods.0.meta.node`,
    options`(«any» or «any»)  («any» and «any»)  («any» if «bool» else «any»)  «odd» | default(«any»)
      («any») | default(«any», true)  («list») | «pick»  («list»)[«small»]  («dict»).get(«key», «any»)
      («dict»)[«key»]  («any») «operator» («any»)  («any») | «filter»  («any», «any»)  («any»,)`,
  ],
  small: [options`0  1  2  3  -1  -2  5`],
  operator: [options`+  -  *  /  //  %  ~  ==  <  in`],
  compare: [options`==  !=  <  <=  >  >=`],
  pick: [options`first  last  min  max  max(case_sensitive=true)`],
  filter: [
    options`length  int  float  string  list  first  last  sum  abs  round  sort  reverse  lower  trim  join  min`,
  ],
  key: [options`'a'  'b'  '10'  10  'c'  1  true`],
  int: [
    options`«small»  «small»  n  zero  big  10  1_000  0x1f  0o17  9007199254740993  good.rc`,
    options`«int» + «int»  «int» - «int»  «int» * «int»  «int» // «int»  «int» % «int»  («int») ** 2  -«int»  («int»)
      («text») | length  («list») | length  («any») | int  («text») | int(«small», 16)  «int» | abs  «ints» | sum
      («text»).find(«part»)  («text»).find(«part», «small», «small»)  («int») | round(«small»)  yes + «int»
      pods | sum(attribute='restarts', start=«small»)`,
  ],
  float: [
    options`half  two  2.5  0.1  1e3  1.5e-7  2.675  1e16  0.0  3.5  1234.5`,
    options`«int» / «int»  «float» + «int»  «float» * «float»  «float» - «float»  «float» // «float»  -«float» % «float»
      «int» % «float»  («float») | round  («float») | round(«small»)  («float») | round(«small», 'ceil')
      («int») | round(«small», 'floor')  («any») | float  -«float»  2 ** «small»  («float») | abs`,
  ],
  part: [options`'a'  '·'  ''  '-'  'e'  '\n'  '😀'  'ncn'  '0'  '/'`],
  field: [options`%s  %r  %5s  %-5s|  %.2s  %d  %05d  %+d  %x  %o  %.3d  %f  %.1f  %8.2f  %.0f  %s%%`],
  text: [
    options`name  blank  padded  lines  wide  quotes  path  good.stdout  «part»  '12'  '·-3·'  '1.50'  '1e2'  '0x1F'
      '1_0'  'nan'  "a\tb\x41\u00e9\d"  'a'·"b"  '}}'`,
    options`«text» ~ «any»  «text» + «text»  «text» * «small»  («any») | string  «text» | upper  «text» | lower
      «text» | trim  «text» | trim(«part»)  «text» | replace(«part», «text»)  «text» | replace(«part», 'x', «small»)
      («text»)[«small»]  («text»)[«slice»]  («list») | join(«part»)  '«field»' % («any»,)  '«field»' % «float»
      '«field»·«field»' | format(«int», «float»)  '%(b)s' % «dict»  «text» | indent  «text» | reverse
      «text» | indent(«small», «bool», blank=«bool»)  («text»).strip()  («text»).strip(«text»)  («text»).upper()
      («text»).lower()  («text»).replace(«part», «part»)  «part».join(«texts»)  pods | join(',', attribute=«path»)`,
  ],
  slice: [options`«small»:  :«small»  «small»:«small»  ::«small»  «small»:«small»:«small»  :`],
  bool: [
    options`true  False  yes  pods[1].ready`,
    options`«int» «compare» «int»  «int» «compare» «float» «compare» «int»  «text» «compare» «text»  «any» == «any»
      «ints» «compare» «ints»  «part» in «text»  «any» not in «list»  «key» in «dict»  not «any»  «bool» and «bool»
      «bool» or «bool»  («any») is «test»  («any») is not «test»  «odd» is defined  («text»).startswith(«part»)
      («text»).endswith((«part», «part»))`,
  ],
  test: [options`none  string  number  mapping  defined  undefined  eq(«any»)  gt·1  in(«list»)  ne·n`],
  path: [options`'name'  'restarts'  'meta.node'  'ready'  'note'`],
  ints: [
    options`numbers  []  (range(3) | list)  conf.a.x`,
    options`[«int», «int»]  range(«small», «small», «small») | list  «ints» + «ints»  «ints» | sort(reverse=«bool»)
      «texts» | map('int')  «ints» | select('«compare»', «small»)  «ints» | unique  «ints» * «small»`,
  ],
  texts: [
    options`words  ['x']`,
    options`[«text», «text»]  («text»).split()  («text»).split(«part»)  («text»).split(none, «small»)  («text») | list
      («text»).split(«part», «small»)  («text»).splitlines()  («text»).splitlines(true)  «texts» | sort
      «texts» | sort(case_sensitive=true)  «texts» | unique  «texts» | map('replace', «part», «part»)  «texts» | select`,
  ],
  pods: [
    options`pods`,
    options`«pods» | selectattr(«path»)  «pods» | rejectattr(«path», 'defined')  «pods» | sort(attribute=«path»)
      «pods» | selectattr(«path», 'eq', «any»)  «pods» | sort(true, attribute='restarts,name')
      «pods» | unique(attribute=«path»)`,
  ],
  list: [
    options`«ints»  «texts»  nested`,
    options`«ints»  «texts»  «pods»  [«any», «any»]  («list»)[«slice»]  «list» | reverse  «list» | reject('string')
      («dict»).keys() | list  («dict»).values() | list  («dict»).items() | list  «pods» | map(attribute=«path»)
      «pods» | map(attribute=«path», default=«small»)  pods | map(attribute='note') | select('defined')`,
  ],
  dict: [
    options`conf  other  {}  good`,
    options`{«key»: «any», «key»: «any»}  dict(a=«any»)  dict(«dict», b=«any»)  dict([(«key», «any»)])`,
  ],
  open: [options`{%  {%  {%  {%-  {%+`],
  close: [options`%}  %}  %}  -%}  +%}`],
  prose: [options`a  ·  ↵  ↵↵  ··b↵  ↵··  }  %  #  é  ∅`],
  body: [
    options`«prose»  «prose»«prose»  {{ n }}  {{- name -}}  {{ x | default('-') }}`,
    options`«body»«body»  «prose»«body»«prose»  {{ «int» }}  {{ «text» -}}  {{- «bool» | string }}  {{ 'y' if «bool» }}
      {#·note·#}  {#-·{{·-#}  «open» raw %}«prose»{{ .x }}«prose»«open» endraw «close»  «open» set x = «int» «close»
      «open» if «any» «close»«body»«open» endif «close»  «open» set x «close»«body»«open» endset «close»
      «open» if «bool» «close»«body»«open» elif «bool» «close»«body»«open» else «close»«body»«open» endif «close»
      «open» for x in «texts» «close»«body»{{ loop.«loop» | default('.') }}«open» endfor «close»
      «open» for x in «ints» if x > 1 «close»{{ loop.«loop» }}«body»«open» else «close»«body»«open» endfor «close»
      «open» for x, y in good.items() «close»«body»{{ y }}«open» endfor «close»`,
  ],
  loop: [options`index  index0  revindex  revindex0  first  last  length  previtem  nextitem`],
};

/** Ansible's own filters and tests, on Jinja's values. */
export const ANSIBLE: Grammar = {
  ...JINJA,
  use: [
    [],
    options`«data» | bool  «word» | bool  «data» | ternary(«data», «data»)  «data» | ternary(1, 2, 3)  «odd» | mandatory
      «data» | quote  «text» | basename  «text» | dirname  «text» | b64encode  «text» | b64encode | b64decode
      «text» | split(«part»)  «text» | regex_escape  «text» | regex_replace(«pattern», «replacement»)
      «text» | regex_replace(«pattern», '-', multiline=true, count=«small»)  «text» | regex_search(«pattern»)
      «text» | regex_search(«pattern», '\1', ignorecase=true)  «text» | regex_findall(«pattern»)
      «text» is match(«pattern»)  «text» is search(«pattern», ignorecase=true)  «data» is contains(«data»)
      «data» | to_json  «data» | to_nice_json  «data» | to_json(indent=«small», ensure_ascii=false)
      «data» | to_json | from_json  «data» | to_yaml  «data» | to_nice_yaml  «data» | to_nice_yaml(indent=2)
      «data» | to_yaml | from_yaml  [«data», «data»] | flatten  [«data», nested] | flatten(«small», «bool»)
      («ints») | «set»(«ints») | sort  («texts») | «set»(«texts») | sort(case_sensitive=true)  («list») | unique
      «dict» | combine(«dict»)  conf | combine(other, «dict», recursive=«bool», list_merge=«merge»)
      [«dict», «dict»] | combine  «dict» | dict2items  «dict» | dict2items('k', 'v') | items2dict('k', 'v')
      «key» | extract(«dict»)  ['a'] | map('extract', «dict», ['x', «small»])  («list») | zip(«list»)
      «result» is «status»  «version» is version(«version», '«compare»')  «any»  «any»  'x' ~ «data»
      «version» is version(«version», 'lt', version_type=«scheme»)`,
  ],
  data: [
    options`«word»  «word»  «int»  «float»  «text»  nil  yes  []  {}  («shared» | to_json | from_json)`,
    options`[«data», «data»]  {'k': «data», «word»: «data»}  «word»  («any»)`,
  ],
  // Copied, since Ansible writes an anchor for a value that it meets twice.
  shared: [options`pods  conf  nested`],
  word: [
    options`'yes'  'On'  'TRUE'  'no'  '1'  'y'  'null'  '0644'  '1e3'  '2001-01-01'  'a:·b'  'a:b'  '-·x'  '#c'  'a·#c'
      '*'  'a,b'  'k=v'  '~'  '?'  ('long·words·'·*·20)  ('it·is·long'·*·20)  (lines·*·20)  ('a↵b↵'·*·2)`,
  ],
  pattern: [options`'a'  '(\d+)'  '^(\w)(\w)?'  '\s+$'  '(?P<c>[A-Z])'  '^'  '(x)|e'  '.*'  '\.(cfg)$'`],
  replacement: [options`''  '<\1>'  '\g<0>\n'  '$1'`],
  set: [options`union  intersect  difference`],
  merge: [options`'replace'  'keep'  'append'  'prepend'  'append_rp'  'prepend_rp'`],
  result: [options`good  bad  looped  {}  name`],
  status: [options`succeeded  success  failed  changed  skipped`],
  version: [
    options`'1.2'  '1.10'  '1.2.0'  '1.2.3'  '1.2.3-rc.1'  '1.2.3-rc.a'  '1.2b1'  'v1.2'  '2.4.22-f8e3218'  1.5  2`,
  ],
  scheme: [options`'loose'  'strict'  'semver'`],
};

export const REGEX: Grammar = {
  pattern: [[], options`«body»  «body»  «body»  (?«flag»)«body»`],
  flag: [options`i  m  s  x  a  ms`],
  body: [
    options`«atom»  «atom»«repeat»`,
    options`«body»«body»  «atom»«body»  «atom»«repeat»«body»  «body»|«body»  «edge»«body»  «body»«edge»`,
  ],
  atom: [
    options`a  a  b  A  1  ·  .  .  é  😀  -  \.  \-  \·  \n  \x61  \d  \D  \w  \W  \s  \S  [ab]  [^a]  [a-c1]  []a]  [a-]
      [^\W\d]  [\S\n]  [\w.-]  {  }  ]  /  #  \141`,
    options`«atom»  «atom»  («body»)  («body»)  (?:«body»)  (?P<n>«body»)  («body»)\1  (?s:«body»)  («body»|)`,
  ],
  edge: [options`^  $  \b  \B  \A  \Z  (?=«atom»)  (?!«atom»)  (?<=a)  (?<!\w)  (?#c)`],
  repeat: [options`*  +  +  ?  *?  +?  ??  {2}  {1,2}  {,2}  {1,}`],
  text: [options`a  a  b  ab  A  1  ·  ↵  é  😀  -  .  _  ٣  ]  ∅`, options`«text»«text»`],
  replacement: [options`-  -  ∅  [\g<0>]  [\g<0>]  $&\n\\  \.  <\1>`],
};

export const YAML: Grammar = {
  document: [
    [],
    options`k:·«scalar»  k:·«scalar»  -·«number»  -·«number»  k:·[«scalar»,·«scalar»]  k:·"«scalar»"  k:·'«scalar»↵··«scalar»'
      k:·«block»↵··«scalar»↵↵··«scalar»↵↵  a:·&a·{x:·«scalar»,·y:·1}↵b:·&b·{z:·2,·y:·«scalar»}↵c:↵··x:·3↵··<<:·«merge»
      a:↵··k:·"«scalar»↵«margin»«scalar»"#c↵··l:·1↵b:·2  -·k:·[↵«margin»«scalar»,↵«margin»{x:·'a↵«margin»b'}↵«margin»]↵··l:·|↵···"c↵-·2`,
  ],
  margin: [options`∅  ·  ··  ····`],
  block: [options`|  >  |-  >-  |+`],
  merge: [options`*a  [*a,·*b]  [*b,·*a]  {w:·1}`],
  scalar: [
    options`yes  No  ON  oFF  y  n  true  False  null  Null  ~  ∅  .inf  -.INF  .nan  2001-12-14  a·b  a·#c  a:b`,
    options`«number»`,
  ],
  number: [
    [],
    options`«sign»«digits»  «sign»«digits»«mark»«digits»  «sign»«digits»«mark»«digits»«mark»«digits»`,
  ],
  sign: [options`∅  ∅  ∅  -  +`],
  digits: [options`0  1  7  9  00  08  10  59  60  0644  1_0  _  ∅  12345678901234567890`],
  mark: [options`.  .  :  e  e+  E-  x  b  o  xF`],
};
