# Takes verdict. Fails if a clock may be stepped, and nobody has allowed it.
- when: verdict.question is not none
  block:
    - name: Show the step
      debug: { msg: "{{ verdict.question }}" }

    - when: not allow_step
      block:
        # The loop keeps the question with its answer. A resume measures again, and does not ask again.
        - name: Ask whether the clock may be stepped
          pause: { prompt: 'A step cannot be undone. Type "step" to allow it' }
          loop: ["{{ verdict.question }}"]
          loop_control: { label: "{{ inventory_hostname }}" }
          register: asked

        - name: Check that the step is allowed
          assert:
            that: asked.results[0].user_input | trim == 'step' and asked.results[0].item == verdict.question
            fail_msg: "{{ verdict.question }} Nobody has allowed that. Apply this again at a terminal, or with -e allow_step=true."
            quiet: true
