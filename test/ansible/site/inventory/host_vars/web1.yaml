colour: host-vars
