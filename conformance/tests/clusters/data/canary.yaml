# Each value that starts with MARK must stay out of every output.
apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata: {name: canary}
spec:
  steps:
  - apply:
      objects:
      - {apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {key: MARK-secret}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: note, annotations: {note: MARK-annotation}}, data: {text: MARK-configmap}}
      - apiVersion: gateway.envoyproxy.io/v1alpha1
        kind: SecurityPolicy
        metadata: {name: auth}
        spec: {password: MARK-custom}
      - apiVersion: v1
        kind: Pod
        metadata: {name: app}
        spec:
          containers:
          - {name: app, image: "shop:1", command: [MARK-command], args: [--pin=MARK-argument], env: [{name: PIN, value: MARK-variable}]}
  cases:
  - {name: secret, steps: [{expect: {object: secret/key, data: {key: MARK-expected}}}]}
  - {name: whole-secret, steps: [{expect: {object: secret/key, data: null}, level: should}, {expect: {object: secret/key, fields: {$not: {data: {}}}}}]}
  - {name: configmap, steps: [{expect: {object: cm/note, data: {text: {$contains: MARK-part}}, metadata: {annotations: {note: {$matches: MARK-form}}}}}]}
  - {name: reference, steps: [{expect: {status: {phase: {$field: {object: secret/key, path: data.key}}}}}]}
  - {name: custom, steps: [{expect: {object: securitypolicy/auth, spec: {password: MARK-other}}}]}
  - {name: container, steps: [{expect: {spec: {containers: [{name: app, command: [MARK-item], args: [], env: [{name: PIN, value: x}]}]}}}]}
  - {name: whole-container, steps: [{expect: {spec: {containers: [{name: app, $absent: true}]}}}]}
  - name: refusal
    steps: [{patch: {json: [{op: replace, path: /spec/containers/0/workingDir, value: /tmp}, {op: remove, path: /spec/containers/0/env}]}}]
  - name: change
    steps:
    - script: kubectl --cache-dir cache patch cm note -p '{"data":{"text":"MARK-later"}}'
    - expectUnchanged: {object: cm/note}
  - name: script
    steps:
    - script: |
        kubectl --cache-dir cache get secrets,cm,pods,securitypolicies -o yaml
        cat "$KUBECONFIG"
        false
  - name: status
    steps:
    - setStatus:
        status: {message: "see https://me:MARK-url@example.com\n::error::a\n ##[error]b ##vso[task.complete]c"}
    - expect: {status: {message: calm}}
