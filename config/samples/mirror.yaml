# A canary that gets copies of real requests before any user gets its answers. Requests that write are copied too.
# The image is the sandbox's: put in your own for a real cluster.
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
apiVersion: traefik.io/v1alpha1
kind: TraefikService
metadata:
  name: web
spec:
  weighted:
    services:
      - name: web
        port: 80
---
apiVersion: traefik.io/v1alpha1
kind: IngressRoute
metadata:
  name: web
spec:
  routes:
    - kind: Rule
      match: Host(`web.example`)
      services:
        - name: web
          kind: TraefikService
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
          customNetworkRefs:
            - apiVersion: traefik.io/v1alpha1
              kind: TraefikService
              name: web
      steps:
        - replicas: 25%
          mirror: 20%
        - replicas: 50%
          traffic: 50%
