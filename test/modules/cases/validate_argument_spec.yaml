cases:
  passes:
    task: { validate_argument_spec: { argument_spec: { inventory_hostname: { required: true } } } }
    returns: [r.msg == 'The arg spec validation passed']
