# A canary that keeps each browser on one side, by cookies.
# The image and the Gateway are the sandbox's: put in your own for a real cluster.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 4
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: web:v1
          ports:
            - containerPort: 8080
          readinessProbe:
            httpGet:
              port: 8080
          lifecycle:
            # As in any rolling update, a pod must serve on until the proxy has dropped it.
            preStop:
              sleep:
                seconds: 4
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector:
    app: web
  ports:
    - name: http
      port: 80
      targetPort: 8080
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: web
spec:
  parentRefs:
    - name: sandbox
      namespace: default
  hostnames:
    - web.example
  rules:
    - backendRefs:
        - name: web
          port: 80
---
apiVersion: rollouts.kruise.io/v1beta1
kind: Rollout
metadata:
  name: web
spec:
  workloadRef:
    apiVersion: apps/v1
    kind: Deployment
    name: web
  strategy:
    canary:
      enableExtraWorkloadForCanary: true
      trafficRoutings:
        - service: web
          gracePeriodSeconds: 2
          gateway:
            httpRouteName: web
          sticky:
            cookie: web-canary
            maxAgeSeconds: 3600
      steps:
        - replicas: 25%
          traffic: 20%
        - replicas: 50%
          traffic: 50%
