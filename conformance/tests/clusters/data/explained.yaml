# A failure with a Warning event and an unready pod, both of which repeat values that can be secret.
apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata: {name: explained}
spec:
  steps:
  - apply: {file: "${cr}"}
  - script: until [ -e started ]; do sleep 0.1; done; rm started
  - setStatus:
      status: {conditions: [{type: Ready, status: "False", reason: Refused, message: no access with MARK-secret}]}
  - apply:
      objects:
      - apiVersion: v1
        kind: Event
        metadata: {name: back-off}
        involvedObject: {kind: Pod, name: app, namespace: "${namespace}"}
        type: Warning
        reason: BackOff
        message: tried MARK-variable and MARK-configmap
  - expect: {object: pod/app, status: {conditions: [{type: Ready, status: "True"}]}}
