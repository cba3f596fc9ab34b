cases:
  replaces every match:
    given: printf 'max 250\nmax 250' > f
    task: { replace: { path: /case/f, regexp: ' 250$', replace: " 2500" } }
    leaves: printf 'max 2500\nmax 2500' | cmp - f
