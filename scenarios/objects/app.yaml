# An app with the kinds of a new Helm chart, and a ConfigMap and a Secret.
apiVersion: v1
kind: ServiceAccount
metadata: {name: shop}
automountServiceAccountToken: true
---
apiVersion: v1
kind: Secret
metadata: {name: shop}
stringData: {password: open-sesame}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data: {currency: EUR}
---
apiVersion: v1
kind: Service
metadata: {name: shop}
spec:
  selector: {app: shop}
  ports: [{port: 80, targetPort: http}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      serviceAccountName: shop
      containers:
      - {name: app, image: "shop:1", ports: [{name: http, containerPort: 8080}]}
