apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata: {name: queues}
spec:
  target: {group: example.com, kind: Queue}
  conventions: true
  health:
  - when: status.?depth.orValue(0) >= spec.size
    verdict: Failing
    reason: Full
    message: "holds {status.depth} messages"
  fields:
    status.depth: sum
