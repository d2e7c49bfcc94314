apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata: {name: workloads}
spec:
  members: [edge-1]
  workloads: true
  definitions:
  - &pods {cluster: edge-1, object: pods, selector: app=shop}
  - &template
    metadata: {labels: {app: shop}, annotations: {statusagg.io/log: "one\ntwo\nthree"}}
    spec: {containers: [{name: app, image: "shop:1"}]}
  - &spec {selector: {matchLabels: {app: shop}}, template: *template}
  - &deploy {apply: {cluster: edge-1, objects: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: shop}, spec: *spec}]}}
  - &available {expect: {cluster: edge-1, object: deploy/shop, status: {observedGeneration: $generation, replicas: 1, updatedReplicas: 1, availableReplicas: 1}}}
  cases:
  - name: rollout-replaces-the-pod
    steps:
    - *deploy
    - *available
    - patch: {cluster: edge-1, json: [{op: replace, path: /spec/template/spec/containers/0/image, value: "shop:2"}]}
    - *available
    - expect: {<<: *pods, spec: {containers: [{image: "shop:2"}]}}
    - script: {command: kubectl --context edge-1 logs deploy/shop --tail 2, stdout: "two\nthree"}
  - name: daemonset-runs-on-each-node
    steps:
    - apply: {cluster: edge-1, objects: [{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: shop}, spec: *spec}]}
    - expect: {cluster: edge-1, status: {numberReady: 2}}
  - name: statefulset-gets-its-volume
    steps:
    - apply:
        cluster: edge-1
        objects:
        - apiVersion: apps/v1
          kind: StatefulSet
          metadata: {name: shop}
          spec:
            <<: *spec
            volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
    - expect: {cluster: edge-1, status: {readyReplicas: 1}}
    - expect: {cluster: edge-1, object: pvc/data-shop-0, status: {phase: Bound}}
  - name: jobs-complete-or-fail
    steps:
    - apply:
        cluster: edge-1
        objects:
        - {apiVersion: batch/v1, kind: Job, metadata: {name: good}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: "shop:1"}]}}}}
        - {apiVersion: batch/v1, kind: Job, metadata: {name: bad}, spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: app, image: "shop:crash"}]}}}}
    - expect: {cluster: edge-1, object: job/good, status: {conditions: [{type: Complete, status: "True"}]}}
    - expect: {cluster: edge-1, object: job/bad, status: {conditions: [{type: Failed, reason: BackoffLimitExceeded}]}}
  - name: load-balancer-gets-an-address
    steps:
    - apply: {cluster: edge-1, objects: [{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {type: LoadBalancer, ports: [{port: 80}]}}]}
    - expect: {cluster: edge-1, status: {loadBalancer: {ingress: [{ip: {$matches: ^203\.0\.113\.}}]}}}
  - name: annotation-crashes-a-running-pod
    steps:
    - *deploy
    - *available
    - script: kubectl --context edge-1 annotate namespace ${namespace} statusagg.io/simulate=shop:1=oom
    - expect: {<<: *pods, status: {containerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: OOMKilled, exitCode: 137}}}]}}
    - expect: {cluster: edge-1, status: {unavailableReplicas: 1}}
    - script: until kubectl --context edge-1 events --types Warning | grep 'BackOff .* Back-off restarting failed container app'; do sleep 1; done
  - name: missing-references-block-until-they-come
    steps:
    - apply:
        cluster: edge-1
        objects:
        - apiVersion: v1
          kind: Pod
          metadata: {name: shop, labels: {app: shop}}
          spec:
            volumes: [{name: settings, configMap: {name: settings}}]
            containers: [{name: app, image: "shop:1", envFrom: [{secretRef: {name: key}}], volumeMounts: [{name: settings, mountPath: /etc/shop}]}]
    - script: until kubectl --context edge-1 events | grep 'FailedMount .* configmap "settings" not found'; do sleep 1; done
    - apply: {cluster: edge-1, objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}]}
    - expect: {<<: *pods, status: {phase: Pending, containerStatuses: [{state: {waiting: {reason: CreateContainerConfigError, message: secret "key" not found}}}]}}
    - apply: {cluster: edge-1, objects: [{apiVersion: v1, kind: Secret, metadata: {name: key}}]}
    - expect: {<<: *pods, status: {conditions: [{type: Ready, status: "True"}]}}
    - expectQuiet: {<<: *pods, for: 2s}
---
apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata: {name: namesake-has-no-controller}
spec:
  members: [edge-1]
  steps:
  - script: {command: kubectl --context edge-1 get nodes -o name, stdout: ""}
