# Blue-green with Services alone, for any protocol. The pods need no preStop delay.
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
apiVersion: v1
kind: Service
metadata:
  name: web-preview
spec:
  selector:
    app: web
  ports:
    - name: http
      port: 80
      targetPort: 8080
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
    blueGreen:
      trafficRoutings:
        - service: web
          canaryService: web-preview
          gracePeriodSeconds: 2
      steps:
        # Only web-preview reaches the new pods, until you approve.
        - replicas: 100%
          traffic: 0%
        # One write switches web. The old pods stay warm, so an abort is one write too.
        - replicas: 100%
          traffic: 100%
          pause:
            duration: 600
