LOG = "/srv/log"
