cases:
  gets a page:
    task: { uri: { url: "http://127.0.0.1:8080/health" } }
    returns: [r.x_queue_depth == '7']
  puts, with the task's undo:
    task:
      uri: { url: "http://127.0.0.1:8080/note", method: PUT, body: 'a "b" \c', status_code: 204 }
      undo: curl -sf -X DELETE http://127.0.0.1:8080/note
    leaves: test "$(cat note)" = 'a "b" \c'
    except: { second_plan: nothing tells that a request was made }
