channels:
- conda-forge
dependencies:
- python=3.11.7
- pip
- pip:
  - mlflow==3.19.0
  - numpy==2.4.6
  - scipy==1.17.1
  - pandas==3.1.2
  - scikit-learn==1.9.1
  - imbalanced-learn==0.14.2
  - xgboost==3.2.0; sys_platform == 'darwin'
  - xgboost-cpu==3.2.0; sys_platform != 'darwin'
  - lightgbm==4.7.0
  - skops==0.16.0
