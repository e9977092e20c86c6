// The yardstick: one dense product and an LDLT.

#include <iostream>

#include <Eigen/Dense>

int main() {
  const Eigen::MatrixXd rows = Eigen::MatrixXd::Random(50, 50);
  const Eigen::MatrixXd gram = rows * rows.transpose();
  std::cout << gram.ldlt().solve(Eigen::VectorXd::Ones(50)).sum() << '\n';
}
