<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.redquake</groupId>
    <artifactId>redquake-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>redquake-protocol</artifactId>
  <description>RESP, the RDB format, command metadata and the binding to io_uring</description>

  <dependencies>
    <dependency>
      <groupId>com.ning</groupId>
      <artifactId>compress-lzf</artifactId>
      <version>1.2.1</version>
    </dependency>
    <dependency>
      <groupId>io.redquake</groupId>
      <artifactId>redquake-test-support</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
