all:
  vars: { tier: inventory-all, region: north, ansible_python_interpreter: /usr/bin/python3 }
  children:
    site:
      vars: { tier: inventory-site, rack: 1 }
      children:
        web:
          vars: { tier: inventory-web, port: 80 }
          hosts:
            web1: { weight: 10 }
            web2: { weight: 20, port: 8080 }
        db:
          hosts:
            db1: { weight: 5 }
    spare:
      hosts: {}
