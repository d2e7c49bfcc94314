# Each object has one fault, and is on the members that its annotation `on` names.
apiVersion: apps/v1
kind: Deployment
metadata: {name: image, annotations: {"on": "edge-1 edge-2 edge-3"}}
spec: {replicas: 2, selector: {matchLabels: {app: image}}, template: {metadata: {labels: {app: image}}, spec: {containers: [{name: app, image: "shop:bad-image"}]}}}
---
# The budget and the autoscaler only repeat that Deployment's fault.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: image, annotations: {"on": edge-1}}
spec: {minAvailable: 1, selector: {matchLabels: {app: image}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: image, annotations: {"on": edge-1}}
spec: {minReplicas: 2, maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: image}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: crash, annotations: {"on": edge-1}}
spec: {selector: {matchLabels: {app: crash}}, template: {metadata: {labels: {app: crash}}, spec: {containers: [{name: app, image: "shop:crash"}]}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: memory, annotations: {"on": edge-2}}
spec: {serviceName: memory, selector: {matchLabels: {app: memory}}, template: {metadata: {labels: {app: memory}}, spec: {containers: [{name: app, image: "shop:oom"}]}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: probe, annotations: {"on": edge-2}}
spec:
  selector: {matchLabels: {app: probe}}
  template: {metadata: {labels: {app: probe}}, spec: {containers: [{name: app, image: "shop:failing-readiness", readinessProbe: {httpGet: {port: 80}}}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: secret, annotations: {"on": edge-3}}
spec: {selector: {matchLabels: {app: secret}}, template: {metadata: {labels: {app: secret}}, spec: {containers: [{name: app, image: shop, envFrom: [{secretRef: {name: db}}]}]}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: large, annotations: {"on": edge-1}}
spec: {selector: {matchLabels: {app: large}}, template: {metadata: {labels: {app: large}}, spec: {containers: [{name: app, image: shop, resources: {requests: {cpu: 500}}}]}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: priority, annotations: {"on": edge-2}}
spec: {selector: {matchLabels: {app: priority}}, template: {metadata: {labels: {app: priority}}, spec: {priorityClassName: none, containers: [{name: app, image: shop}]}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {"on": edge-3}}
spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: app, image: "shop:crash"}]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: bare, annotations: {"on": edge-1}}
spec: {containers: [{name: app, image: shop, envFrom: [{configMapRef: {name: settings}}]}]}
---
apiVersion: v1
kind: Service
metadata: {name: balancer, annotations: {"on": edge-2}}
spec: {type: LoadBalancer, loadBalancerClass: example.com/none, ports: [{port: 80}]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: disk, annotations: {"on": edge-3}}
spec: {storageClassName: none, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
# This one is well, and only one member has it.
apiVersion: apps/v1
kind: Deployment
metadata: {name: well, annotations: {"on": edge-1}}
spec: {selector: {matchLabels: {app: well}}, template: {metadata: {labels: {app: well}}, spec: {containers: [{name: app, image: shop}]}}}
