apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: reset-of-workloads
  labels: {suite: reset}
spec:
  description: A reset leaves a workload valid, with nothing of ours that the API server lets go.
  members: [edge-1, edge-2]
  providers: [local]
  definitions:
  - &available
    observedGeneration: $generation
    replicas: 2
    updatedReplicas: 2
    readyReplicas: 2
    availableReplicas: 2
    conditions: [{type: Available, status: "True"}]
  cases:
  - name: reset-of-a-deployment-that-another-writer-is-changing
    description: Another writer goes on writing during the reset. Its last write stands, and nothing of ours does.
    steps:
    - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/deployment.yaml}
    - setStatus: {clusters: [edge-1, edge-2], status: *available}
    - run: {args: [aggregate, deployment, --members, "edge-*"]}
    - expect: {status: {readyReplicas: 2}}
    - script: |
        for n in 1 2 3 4 5; do
          kubectl patch deployment shop --subresource status --field-manager billing \
            --patch '{"status": {"conditions": [{"type": "Billed'$n'", "status": "True"}]}}'
        done &
        kubectl statusagg reset deployments
        wait $!
    - expect:
        status:
          observedGeneration: null
          replicas: null
          updatedReplicas: null
          readyReplicas: null
          availableReplicas: null
          conditions: {$len: 5, $each: {type: {$matches: ^Billed}}}
  - name: reset-of-a-job-that-has-ended
    description: A Job's end cannot be taken back since Kubernetes 1.32, and the reset says so.
    steps:
    - apply:
        clusters: [hub, edge-1, edge-2]
        objects:
        - apiVersion: batch/v1
          kind: Job
          metadata: {name: migrate}
          spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: "shop:1"}]}}}
    - setStatus:
        cluster: edge-2
        status:
          startTime: "2026-01-01T00:01:00Z"
          failed: 7
          conditions:
          - {type: FailureTarget, status: "True", reason: BackoffLimitExceeded}
          - {type: Failed, status: "True", reason: BackoffLimitExceeded}
    - run: {args: [aggregate, job, --members, "edge-*"]}
    - expect: {status: {failed: 7, conditions: [{type: Failed}, {type: Ready}]}}
    - orSkip: this server lets a Job take its end back
      script:
        command: |
          kubectl patch job migrate --subresource status --dry-run=server --type merge --patch '{"status": {"failed": null}}'
        exitCode: 1
    - run:
        args: [reset, job]
        exitCode: 3
        stderr: {$contains: "the API server allows no removal of status.conditions[Failed]"}
    - expect: {status: {failed: 7, conditions: [{type: Failed}, {type: Ready, $absent: true}]}}
