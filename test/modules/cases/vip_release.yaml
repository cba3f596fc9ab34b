cases:
  removes an address that a neighbour holds too:
    given: |
      ip netns add other
      ip link add here type veth peer name there address 02:00:00:00:00:09 netns other
      ip address add 10.99.0.1/24 dev here
      ip address add 10.99.0.9/24 dev here
      ip -n other address add 10.99.0.9/24 dev there
      ip link set here up
      ip -n other link set there up
    finally: ip link del here; ip netns del other
    task: { vip_release: { kept_by: { 10.99.0.9: "02:00:00:00:00:09" } } }
    look: ip -o -4 address show dev here
    leaves: test -z "$(ip -o address show to 10.99.0.9)"
